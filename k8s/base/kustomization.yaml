# For a cluster that has Kubeflow Pipelines and an S3 bucket. The secrets tessvet-s3 and tessvet-database are not here.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: kubeflow  # where Kubeflow starts the tasks' pods

resources:
  - account.yaml
  - mlflow.yaml
  - network.yaml
  - postgres.yaml
  - register.yaml

labels:
  - pairs: {app.kubernetes.io/part-of: tessvet}

images:
  - {name: localhost/tessvet, newTag: 0.2.0}
  - {name: localhost/tessvet-mlflow, newTag: 0.2.0}
configurations: [image-setting.yaml]

configMapGenerator:
  - name: tessvet
    options: {disableNameSuffixHash: true}  # the compiled pipelines name it
    # TESSVET_X also sets the default of any field x in the forms, as in TESSVET_KEEP_RAW_SECTORS=3.
    literals:
      - AWS_ENDPOINT_URL=http://seaweedfs.kubeflow:9000
      - AWS_DEFAULT_REGION=us-east-1
      - KF_PIPELINES_ENDPOINT=http://ml-pipeline.kubeflow:8888
      - MLFLOW_ARTIFACTS_DESTINATION=s3://tessvet/mlflow
      - MLFLOW_TRACKING_URI=http://tessvet-mlflow:5000
      - TESSVET_IMAGE=localhost/tessvet
      - TESSVET_SCHEDULE=0 0 6 * * *
      - TESSVET_SERVICE_ACCOUNT=tessvet
      - TESSVET_STORE=s3://tessvet/store
