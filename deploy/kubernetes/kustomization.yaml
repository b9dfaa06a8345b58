# Replicas for a PostgreSQL database that you provide. See docs/deployment.md.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: facespan
resources:
  - namespace.yaml
  - deployment.yaml
  - scaling.yaml
  - network.yaml
images:
  - name: facespan
    newName: registry.example.com/facespan
    newTag: 0.1.0
