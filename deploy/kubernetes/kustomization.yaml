# A whole study in a cluster. Copy this folder, and put the study beside this file as study.toml.
# See docs/kubernetes.md.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization

images:
  - name: uphill
    newName: uphill # your image, such as registry.example/you/uphill
    newTag: "0.1.0"

configMapGenerator:
  - name: uphill-study
    files: [study.toml]

resources: [volume.yaml, coordinator.yaml, workers.yaml]

labels:
  - pairs:
      app.kubernetes.io/name: uphill
    includeTemplates: true

replacements:
  - source: { kind: Job, name: uphill-workers, fieldPath: spec.parallelism }
    targets:
      - select: { kind: Job, name: uphill-workers }
        fieldPaths: [spec.completions]

patches:
  - path: restricted.yaml
    target:
      kind: Job|Deployment
