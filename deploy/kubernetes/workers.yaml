# The workers. They reread the ticket on the volume, and so follow the coordinator from pod to pod.
apiVersion: batch/v1
kind: Job
metadata:
  name: uphill-workers
  labels:
    app.kubernetes.io/component: worker
spec:
  parallelism: 4
  # Each worker has its own count of failures, so that no seven of them end the whole Job.
  completionMode: Indexed
  completions: 0 # kustomization.yaml copies `parallelism` here
  backoffLimitPerIndex: 3
  # Once a worker has seen the study done, pods that are still pending need not start.
  successPolicy:
    rules: [{ succeededCount: 1 }]
  podFailurePolicy:
    rules:
      - action: Ignore
        onPodConditions: [{ type: DisruptionTarget }]
      - action: Ignore # interrupted or killed
        onExitCodes: { operator: In, values: [130, 137, 143] }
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
          args: [worker, /results/study/ticket, --allow-commands]
          # A worker starts one thread for each CPU of its limit, and needs at least the study's `cpus`.
          resources:
            requests: { cpu: 1, memory: 256Mi }
            limits: { cpu: 1, memory: 2Gi }
          volumeMounts:
            - { name: results, mountPath: /results, readOnly: true }
      volumes:
        - name: results
          persistentVolumeClaim: { claimName: uphill-results }
