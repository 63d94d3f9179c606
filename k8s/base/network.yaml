# MLflow has no log-in, so only tessvet's own pods may reach it. Kubeflow's pods are not touched.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: tessvet-mlflow}
spec:
  podSelector:
    matchLabels: {app.kubernetes.io/name: tessvet-mlflow}
  policyTypes: [Ingress]
  ingress:
    - from:
        - podSelector:
            matchLabels: {app.kubernetes.io/name: tessvet-task}
      ports: [{port: 5000}]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: tessvet-postgres}
spec:
  podSelector:
    matchLabels: {app.kubernetes.io/name: tessvet-postgres}
  policyTypes: [Ingress, Egress]
  ingress:
    - from:
        - podSelector:
            matchLabels: {app.kubernetes.io/name: tessvet-mlflow}
      ports: [{port: 5432}]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: tessvet-task}
spec:
  podSelector:
    matchLabels: {app.kubernetes.io/name: tessvet-task}
  policyTypes: [Ingress]
