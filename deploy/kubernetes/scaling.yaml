apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: facespan
spec:
  scaleTargetRef: { apiVersion: apps/v1, kind: Deployment, name: facespan }
  minReplicas: 2
  # With one more during a rollout, this many fit PostgreSQL's default of 100 connections.
  maxReplicas: 7
  metrics:
    - type: Resource
      resource:
        name: cpu
        target: { type: Utilization, averageUtilization: 70 }
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: facespan
spec:
  maxUnavailable: 1
  selector:
    matchLabels: { app: facespan }
