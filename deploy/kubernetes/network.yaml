apiVersion: v1
kind: Service
metadata:
  name: facespan
spec:
  selector: { app: facespan }
  ports:
    - { name: http, port: 80, targetPort: http }
---
# Callers come from namespaces with the label below. A replica calls only DNS and PostgreSQL.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: facespan
spec:
  podSelector:
    matchLabels: { app: facespan }
  policyTypes: [Ingress, Egress]
  ingress:
    - from:
        - namespaceSelector:
            matchLabels: { facespan-client: "true" }
      ports:
        - { port: http }
  egress:
    - ports:
        - { port: 53, protocol: UDP }
        - { port: 53, protocol: TCP }
        - { port: 5432, protocol: TCP }
