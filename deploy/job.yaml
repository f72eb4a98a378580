# Four client pods share one plan. Afterwards, in a pod that mounts the same
# volume: airgauge-run merge /data/results/SALT
#
# Set the image, the server's URL, and for each run a new SALT and a START_AT
# (date -d '+2 minutes' +%s) by which every pod will be running.
apiVersion: batch/v1
kind: Job
metadata:
  name: airgauge
spec:
  completionMode: Indexed
  completions: 4
  parallelism: 4
  # A shard that ran again would not overlap the others.
  backoffLimit: 0
  template:
    metadata:
      labels:
        app: airgauge
    spec:
      restartPolicy: Never
      automountServiceAccountToken: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        fsGroup: 65532
        seccompProfile:
          type: RuntimeDefault
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              app: airgauge
      containers:
        - name: run
          image: airgauge
          imagePullPolicy: IfNotPresent
          command: [airgauge-run]
          env:
            - name: SALT
              value: run-1
            - name: START_AT
              value: "1900000000"
          args:
            - --shard=auto/4
            - --cache-salt=$(SALT)
            - --start-at=$(START_AT)
            - --artifact-dir=/data/results/$(SALT)
            - --bundle=/data/llama.tar.zst
            - --trust=/data/team.pub
            - --url=http://llm:8000
            - --concurrency=4000
            - --benchmark-duration=120
          # With no CPU limit, nothing throttles the client in mid-stream.
          resources:
            requests:
              cpu: "1"
              memory: 512Mi
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          volumeMounts:
            - name: data
              mountPath: /data
      volumes:
        - name: data
          persistentVolumeClaim:
            claimName: airgauge
