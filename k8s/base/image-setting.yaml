# Makes `images:`, here and in any overlay, also change the image that the registered pipelines use.
images:
  - {kind: ConfigMap, path: data/TESSVET_IMAGE}
