apiVersion: apps/v1
kind: Deployment
metadata: {name: tessvet-mlflow}
spec:
  selector:
    matchLabels: {app.kubernetes.io/name: tessvet-mlflow}
  template:
    metadata:
      labels: {app.kubernetes.io/name: tessvet-mlflow}
    spec:
      serviceAccountName: tessvet
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext: {runAsNonRoot: true, runAsUser: 10001, runAsGroup: 10001, seccompProfile: {type: RuntimeDefault}}
      containers:
        - name: mlflow
          image: localhost/tessvet-mlflow
          args:
            - mlflow
            - server
            - --host=0.0.0.0
            - --port=5000
            - --workers=2
            - --allowed-hosts=tessvet-mlflow:5000,localhost:*,127.0.0.1:*
            # The password stays in PGPASSWORD, where MLflow cannot log it.
            - --backend-store-uri=postgresql+psycopg2://mlflow@tessvet-postgres/mlflow
          envFrom:
            - configMapRef: {name: tessvet}
            - secretRef: {name: tessvet-s3, optional: true}
          env:
            - {name: MLFLOW_SERVER_ENABLE_JOB_EXECUTION, value: "false"}
            - name: PGPASSWORD
              valueFrom:
                secretKeyRef: {name: tessvet-database, key: password}
          ports:
            - {name: http, containerPort: 5000}
          startupProbe: {httpGet: {path: /health, port: http}, periodSeconds: 3, failureThreshold: 100}
          readinessProbe: {httpGet: {path: /health, port: http}, timeoutSeconds: 5}
          livenessProbe: {httpGet: {path: /health, port: http}, timeoutSeconds: 5, periodSeconds: 30}
          resources:
            requests: {cpu: 100m, memory: 768Mi}
            limits: {cpu: "2", memory: 2Gi}
          securityContext: {allowPrivilegeEscalation: false, readOnlyRootFilesystem: true, capabilities: {drop: [ALL]}}
          volumeMounts:
            - {name: tmp, mountPath: /tmp}
      volumes:
        - {name: tmp, emptyDir: {}}
---
apiVersion: v1
kind: Service
metadata: {name: tessvet-mlflow}
spec:
  selector: {app.kubernetes.io/name: tessvet-mlflow}
  ports:
    - {name: http, port: 5000, targetPort: http}
