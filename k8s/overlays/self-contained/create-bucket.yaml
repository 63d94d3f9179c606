apiVersion: batch/v1
kind: Job
metadata: {name: tessvet-register}
spec:
  template:
    spec:
      initContainers:
        - name: create-bucket
          image: localhost/tessvet
          command: [python, -c, "import s3fs; s3fs.S3FileSystem().makedirs('tessvet', exist_ok=True)"]
          envFrom:
            - configMapRef: {name: tessvet}
            - secretRef: {name: tessvet-s3}
          resources:
            requests: {cpu: 100m, memory: 128Mi}
            limits: {cpu: "1", memory: 512Mi}
          securityContext: {allowPrivilegeEscalation: false, readOnlyRootFilesystem: true, capabilities: {drop: [ALL]}}
