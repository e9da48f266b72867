# The coordinator. A pod that is lost is replaced, and the new one resumes from the volume.
apiVersion: batch/v1
kind: Job
metadata:
  name: uphill-coordinator
spec:
  # Two coordinators cannot share a folder, so wait until the old one has gone.
  podReplacementPolicy: Failed
  podFailurePolicy:
    rules:
      - action: Ignore
        onPodConditions: [{ type: DisruptionTarget }]
      - action: Ignore # interrupted; one that runs out of memory must not restart for ever
        onExitCodes: { operator: In, values: [130, 143] }
      - action: FailJob # bad input
        onExitCodes: { operator: In, values: [2] }
  template:
    metadata:
      labels:
        app.kubernetes.io/component: coordinator
    spec:
      restartPolicy: Never
      containers:
        - name: coordinator
          image: uphill
          # The study joins its files, which are on the volume since a ConfigMap is flat and small.
          command:
            - sh
            - -c
            - mkdir -p /results/files && cp -f /study/* /results/files && exec uphill "$@"
            - uphill
          args:
            - coordinator
            - /results/files/study.toml
            - --out=/results/study
            - --listen=0.0.0.0:7070
            - --health=0.0.0.0:7071
          envFrom:
            - secretRef: { name: uphill-secrets, optional: true }
          ports:
            - { name: workers, containerPort: 7070 }
            - { name: health, containerPort: 7071 }
          readinessProbe:
            grpc: { port: 7071, service: uphill.v1.Coordinator }
            periodSeconds: 2
          livenessProbe:
            grpc: { port: 7071 }
            timeoutSeconds: 5
            failureThreshold: 6
          resources:
            requests: { cpu: 500m, memory: 512Mi }
            limits: { cpu: 2, memory: 4Gi }
          volumeMounts:
            - { name: study, mountPath: /study, readOnly: true }
            - { name: results, mountPath: /results }
      volumes:
        - name: study
          configMap: { name: uphill-study }
        - name: results
          persistentVolumeClaim: { claimName: uphill-results }
