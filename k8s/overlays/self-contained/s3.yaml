apiVersion: apps/v1
kind: StatefulSet
metadata: {name: tessvet-s3}
spec:
  serviceName: tessvet-s3
  selector:
    matchLabels: {app.kubernetes.io/name: tessvet-s3}
  template:
    metadata:
      labels: {app.kubernetes.io/name: tessvet-s3}
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        {runAsNonRoot: true, runAsUser: 1000, runAsGroup: 1000, fsGroup: 1000, seccompProfile: {type: RuntimeDefault}}
      containers:
        - name: seaweedfs
          image: docker.io/chrislusf/seaweedfs:4.18
          command: [weed, -logtostderr, server]
          args:
            - -dir=/data
            # Master, volume server and filer ask for no key, so they stay on loopback.
            - -ip=127.0.0.1
            - -ip.bind=127.0.0.1
            - -master.peers=none
            - -master.telemetry=false
            - -master.volumeSizeLimitMB=1024
            - -volume.max=200
            - -s3
            - -s3.ip.bind=0.0.0.0
            - -s3.port.iceberg=0
          workingDir: /data
          envFrom:
            - secretRef: {name: tessvet-s3}  # it takes these keys as its only identity
          ports:
            - {name: s3, containerPort: 8333}
          startupProbe: {httpGet: {path: /status, port: s3}, periodSeconds: 3, failureThreshold: 100}
          readinessProbe: {httpGet: {path: /status, port: s3}, timeoutSeconds: 5}
          livenessProbe: {httpGet: {path: /status, port: s3}, timeoutSeconds: 5, periodSeconds: 30}
          resources:
            requests: {cpu: 100m, memory: 512Mi}
            limits: {cpu: "2", memory: 4Gi}
          securityContext: {allowPrivilegeEscalation: false, readOnlyRootFilesystem: true, capabilities: {drop: [ALL]}}
          volumeMounts:
            - {name: data, mountPath: /data}
            - {name: tmp, mountPath: /tmp}
      volumes:
        - {name: tmp, emptyDir: {}}
  volumeClaimTemplates:
    - metadata: {name: data}
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests: {storage: 100Gi}
---
apiVersion: v1
kind: Service
metadata: {name: tessvet-s3}
spec:
  selector: {app.kubernetes.io/name: tessvet-s3}
  ports:
    - {name: s3, port: 8333, targetPort: s3}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: tessvet-s3}
spec:
  podSelector:
    matchLabels: {app.kubernetes.io/name: tessvet-s3}
  policyTypes: [Ingress, Egress]
  ingress:
    - from:
        - podSelector:
            matchExpressions:
              - {key: app.kubernetes.io/name, operator: In, values: [tessvet-task, tessvet-mlflow]}
      ports: [{port: 8333}]
