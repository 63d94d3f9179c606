# Replaces Kubeflow's schedule with a CronJob. Add it to the base, or to any overlay.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
resources: [cronjob.yaml]

patches:
  - patch: "{$patch: delete, apiVersion: rbac.authorization.k8s.io/v1, kind: Role, metadata: {name: tessvet}}"
  - patch: "{$patch: delete, apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, metadata: {name: tessvet}}"

images:
  - {name: localhost/tessvet, newTag: 0.2.0}

configMapGenerator:
  - name: tessvet
    behavior: merge
    literals:
      - KF_PIPELINES_ENDPOINT=
      - TESSVET_SCHEDULE=
      - TESSVET_MODEL=models:/tessvet@champion
