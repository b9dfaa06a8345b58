apiVersion: apps/v1
kind: Deployment
metadata:
  name: facespan
spec:
  selector:
    matchLabels: { app: facespan }
  strategy:
    rollingUpdate: { maxUnavailable: 0, maxSurge: 1 }
  # A replica loads every gallery before it is ready.
  progressDeadlineSeconds: 1800
  template:
    metadata:
      labels: { app: facespan }
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        runAsGroup: 65532
        fsGroup: 65532
        seccompProfile: { type: RuntimeDefault }
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: { app: facespan }
      containers:
        - name: facespan
          image: facespan
          ports:
            - { name: http, containerPort: 8080 }
          env:
            - { name: FACESPAN_LOG_FORMAT, value: json }
            - { name: FACESPAN_API_KEY_FILE, value: /run/secrets/facespan/api-key }
            - name: FACESPAN_DATABASE_URL
              valueFrom:
                secretKeyRef: { name: facespan, key: database-url }
          volumeMounts:
            - { name: secrets, mountPath: /run/secrets/facespan, readOnly: true }
          # The server takes its number of workers and its memory budgets from the limits.
          resources:
            requests: { cpu: "2", memory: 4Gi }
            limits: { cpu: "2", memory: 4Gi }
          startupProbe:
            httpGet: { path: /healthz, port: http }
            periodSeconds: 2
            failureThreshold: 150
          # Not /readyz: a restart does not bring a database back.
          livenessProbe:
            httpGet: { path: /healthz, port: http }
            timeoutSeconds: 5
          readinessProbe:
            httpGet: { path: /readyz, port: http }
            periodSeconds: 2
            timeoutSeconds: 2
            failureThreshold: 2
          # Calls go on arriving until every node has learnt that the pod is leaving.
          lifecycle:
            preStop:
              sleep: { seconds: 5 }
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL] }
      volumes:
        - name: secrets
          secret: { secretName: facespan, defaultMode: 0440 }
