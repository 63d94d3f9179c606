# For a cluster without Kubeflow: S3, MLflow and a daily CronJob.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: tessvet
resources: [../self-contained]
components: [../../components/cronjob]
