# The base, with an S3 server of its own.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: kubeflow
resources: [../../base, s3.yaml]
patches:
  - path: create-bucket.yaml

labels:
  - pairs: {app.kubernetes.io/part-of: tessvet}

images:
  - {name: localhost/tessvet, newTag: 0.2.0}

configMapGenerator:
  - name: tessvet
    behavior: merge
    literals:
      - AWS_ENDPOINT_URL=http://tessvet-s3:8333
