# Puts the bundled model through the champion gate, uploads the pipelines and creates the recurring run.
apiVersion: batch/v1
kind: Job
metadata: {name: tessvet-register}
spec:
  backoffLimit: 8
  podFailurePolicy:
    rules:
      - {action: FailJob, onExitCodes: {containerName: register, operator: In, values: [2]}}  # a wrong setting
  template:
    metadata:
      labels: {app.kubernetes.io/name: tessvet-task}
    spec:
      restartPolicy: Never
      serviceAccountName: tessvet
      automountServiceAccountToken: false
      enableServiceLinks: false  # their variables would start with TESSVET_ too
      securityContext: {runAsNonRoot: true, runAsUser: 10001, runAsGroup: 10001, seccompProfile: {type: RuntimeDefault}}
      containers:
        - name: register
          image: localhost/tessvet
          command: [python, -m, pipelines.register]
          envFrom:
            - configMapRef: {name: tessvet}
            - secretRef: {name: tessvet-s3, optional: true}
          resources:
            requests: {cpu: 100m, memory: 512Mi}
            limits: {cpu: "2", memory: 16Gi}
          securityContext: {allowPrivilegeEscalation: false, readOnlyRootFilesystem: true, capabilities: {drop: [ALL]}}
          volumeMounts:
            - {name: tmp, mountPath: /tmp}
      volumes:
        - {name: tmp, emptyDir: {}}
