apiVersion: apps/v1
kind: StatefulSet
metadata: {name: tessvet-postgres}
spec:
  serviceName: tessvet-postgres
  selector:
    matchLabels: {app.kubernetes.io/name: tessvet-postgres}
  template:
    metadata:
      labels: {app.kubernetes.io/name: tessvet-postgres}
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        {runAsNonRoot: true, runAsUser: 999, runAsGroup: 999, fsGroup: 999, seccompProfile: {type: RuntimeDefault}}
      containers:
        - name: postgres
          image: docker.io/library/postgres:17.5-bookworm
          env:
            - {name: POSTGRES_USER, value: mlflow}
            - {name: PGDATA, value: /var/lib/postgresql/data/mlflow}  # below the mount, which this user does not own
            - name: POSTGRES_PASSWORD
              valueFrom:
                secretKeyRef: {name: tessvet-database, key: password}
          ports:
            - {name: postgres, containerPort: 5432}
          startupProbe: {tcpSocket: {port: postgres}, periodSeconds: 3, failureThreshold: 100}
          readinessProbe: {exec: {command: [pg_isready, --host=127.0.0.1, --username=mlflow]}, timeoutSeconds: 5}
          livenessProbe: {tcpSocket: {port: postgres}, periodSeconds: 30}
          resources:
            requests: {cpu: 50m, memory: 256Mi}
            limits: {cpu: "1", memory: 1Gi}
          securityContext: {allowPrivilegeEscalation: false, readOnlyRootFilesystem: true, capabilities: {drop: [ALL]}}
          volumeMounts:
            - {name: data, mountPath: /var/lib/postgresql/data}
            - {name: sockets, mountPath: /var/run/postgresql}
            - {name: tmp, mountPath: /tmp}
      volumes:
        - {name: sockets, emptyDir: {}}
        - {name: tmp, emptyDir: {}}
  volumeClaimTemplates:
    - metadata: {name: data}
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests: {storage: 5Gi}
---
apiVersion: v1
kind: Service
metadata: {name: tessvet-postgres}
spec:
  selector: {app.kubernetes.io/name: tessvet-postgres}
  ports:
    - {name: postgres, port: 5432, targetPort: postgres}
