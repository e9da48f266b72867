# The workers. They reread the ticket on the volume, and so follow the coordinator from pod to pod.
apiVersion: batch/v1
kind: Job
metadata:
  name: uphill-workers
  labels:
    app.kubernetes.io/component: worker
spec:
  parallelism: 4
  podFailurePolicy:
    rules:
      - action: Ignore
        onPodConditions: [{ type: DisruptionTarget }]
      - action: Ignore # interrupted
        onExitCodes: { operator: In, values: [130] }
  template:
    metadata:
      labels:
        app.kubernetes.io/component: worker
    spec:
      restartPolicy: Never
      containers:
        - name: worker
          image: uphill
          command: [uphill]
          args: [worker, /results/study/ticket]
          # A worker starts one thread for each CPU of its limit.
          resources:
            requests: { cpu: 1, memory: 256Mi }
            limits: { cpu: 1 }
          volumeMounts:
            - { name: results, mountPath: /results, readOnly: true }
      volumes:
        - name: results
          persistentVolumeClaim: { claimName: uphill-results }
