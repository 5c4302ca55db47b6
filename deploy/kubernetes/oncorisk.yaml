# docs/install.md has the steps. One replica only: the database needs one writer and a local or
# block volume, never a network file system.
apiVersion: v1
kind: Service
metadata:
  name: oncorisk
spec:
  selector: {app: oncorisk}
  ports:
    - {name: https, port: 443, targetPort: https}
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: oncorisk
spec:
  serviceName: oncorisk
  replicas: 1
  selector:
    matchLabels: {app: oncorisk}
  template:
    metadata:
      labels: {app: oncorisk}
    spec:
      automountServiceAccountToken: false
      # The Service's name would otherwise put ONCORISK_PORT and the like among the settings.
      enableServiceLinks: false
      terminationGracePeriodSeconds: 30
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        fsGroup: 10001
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: oncorisk
          image: oncorisk:0.1.0
          env:
            # A folder of its own, since the volume's root is open to the group.
            - {name: ONCORISK_DATA, value: /var/lib/oncorisk/data}
            - {name: ONCORISK_TLS_CERT, value: /etc/oncorisk/tls.crt}
            - {name: ONCORISK_TLS_KEY, value: /etc/oncorisk/tls.key}
          ports:
            - {name: https, containerPort: 8080}
          # A migration of a large database can take minutes.
          startupProbe:
            httpGet: {scheme: HTTPS, port: https, path: /healthz}
            periodSeconds: 2
            failureThreshold: 300
          livenessProbe:
            httpGet: {scheme: HTTPS, port: https, path: /healthz}
            timeoutSeconds: 5
          readinessProbe:
            httpGet: {scheme: HTTPS, port: https, path: /readyz}
            periodSeconds: 2
            timeoutSeconds: 2
          resources:
            requests: {cpu: "1", memory: 256Mi}
            limits: {memory: 4Gi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: data, mountPath: /var/lib/oncorisk}
            - {name: tls, mountPath: /etc/oncorisk, readOnly: true}
      volumes:
        - name: tls
          secret: {secretName: oncorisk-tls, defaultMode: 0440}
  volumeClaimTemplates:
    - metadata:
        name: data
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests: {storage: 20Gi}
