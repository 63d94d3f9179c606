# The base, with a training form that asks for GPUs. Needs NVIDIA's device plugin and the image of `make image-cuda`.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: kubeflow
resources: [../../base]

configMapGenerator:
  - name: tessvet
    behavior: merge
    literals:
      - TESSVET_GPUS=1
      - TESSVET_FOLDS_PER_POD=4
