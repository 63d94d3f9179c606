# The account of the scheduled runs, MLflow and the registration Job. A cloud role for the store goes on it.
# tessvet never calls Kubernetes: these rights are for Argo and KFP. k8s/deploy adds the secrets that kfp-launcher names.
apiVersion: v1
kind: ServiceAccount
metadata: {name: tessvet}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: tessvet}
rules:
  - {apiGroups: [argoproj.io], resources: [workflowtaskresults], verbs: [create, patch]}
  - {apiGroups: [""], resources: [pods], verbs: [get]}
  - {apiGroups: [""], resources: [configmaps], resourceNames: [kfp-launcher], verbs: [get]}
  - {apiGroups: [""], resources: [secrets], resourceNames: [mlpipeline-minio-artifact], verbs: [get]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: tessvet}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: tessvet}
subjects:
  - {kind: ServiceAccount, name: tessvet}
