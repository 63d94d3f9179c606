# Runs `tessvet update` in one pod. The command reads its settings from the config map's TESSVET_ variables.
apiVersion: batch/v1
kind: CronJob
metadata:
  name: tessvet-update
  labels: {app.kubernetes.io/part-of: tessvet}
spec:
  schedule: 0 6 * * *
  timeZone: Etc/UTC
  concurrencyPolicy: Forbid
  jobTemplate:
    spec:
      activeDeadlineSeconds: 82800  # 23 hours, so that a stuck run does not hold back the next
      backoffLimit: 4  # the waits add up to 150 s
      podFailurePolicy:
        rules:
          - {action: FailJob, onExitCodes: {containerName: update, operator: In, values: [2]}}  # a wrong setting
          - {action: Ignore, onPodConditions: [{type: DisruptionTarget}]}
      template:
        metadata:
          labels: {app.kubernetes.io/name: tessvet-task}
        spec:
          restartPolicy: Never
          serviceAccountName: tessvet
          automountServiceAccountToken: false
          enableServiceLinks: false
          securityContext:
            {runAsNonRoot: true, runAsUser: 10001, runAsGroup: 10001, seccompProfile: {type: RuntimeDefault}}
          containers:
            - name: update
              image: localhost/tessvet
              # Status 3 is a catalogue with some files missing or unreadable, which trying again now would not mend.
              command: [sh, -c, 'tessvet update; status=$?; [ $status = 3 ] || exit $status']
              envFrom:
                - configMapRef: {name: tessvet}
                - secretRef: {name: tessvet-s3, optional: true}
              resources:
                requests: {cpu: "1", memory: 2Gi}
                limits: {cpu: "4", memory: 16Gi}
              securityContext:
                {allowPrivilegeEscalation: false, readOnlyRootFilesystem: true, capabilities: {drop: [ALL]}}
              volumeMounts:
                - {name: tmp, mountPath: /tmp}
          volumes:
            - {name: tmp, emptyDir: {}}
