openapi: 3.1.0
info:
  title: facespan
  description: 'Enrol people, then POST a photo to learn who is in it. Each call names the least role that its key needs: `identify`, `enroll` or `admin`.'
  license:
    name: MIT OR Apache-2.0
    identifier: MIT OR Apache-2.0
  version: 0.1.0
paths:
  /v1/galleries/{gallery}/subjects/{subject}/faces:
    put:
      tags:
      - Faces
      summary: Replace a subject's faces
      description: Enrols these and erases the others. A refusal keeps the old ones.
      operationId: replace_faces
      parameters:
      - name: gallery
        in: path
        required: true
        schema:
          type: string
          minLength: 1
        example: staff
      - name: subject
        in: path
        description: Any printable text of up to 200 characters, percent-encoded.
        required: true
        schema:
          type: string
          minLength: 1
        example: Ada
      - name: pipeline
        in: query
        description: The pipeline of a gallery that this call creates, `photo` by default. It must agree with an existing one.
        required: false
        schema:
          $ref: '#/components/schemas/Pipeline'
      - name: face
        in: query
        description: 'Which face of a photo: `only` (the default), `largest`, `central`, `all`, or an index, largest first.'
        required: false
        schema:
          type: string
      - name: force
        in: query
        description: Accept an image that another subject has.
        required: false
        schema:
          type: boolean
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/Inputs'
          multipart/form-data:
            schema:
              type: object
              properties:
                files:
                  type: array
                  items:
                    type: string
                    format: binary
          application/octet-stream:
            schema:
              type: string
              format: binary
        required: true
      responses:
        '200':
          description: The subject had them all already
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Enrolled'
        '201':
          description: Enrolled
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Enrolled'
        default:
          description: Refused
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - key:
        - enroll
    post:
      tags:
      - Faces
      summary: Enrol faces
      description: All of them or none. Creates the subject, and the gallery if need be. Safe to repeat.
      operationId: enrol
      parameters:
      - name: gallery
        in: path
        required: true
        schema:
          type: string
          minLength: 1
        example: staff
      - name: subject
        in: path
        description: Any printable text of up to 200 characters, percent-encoded.
        required: true
        schema:
          type: string
          minLength: 1
        example: Ada
      - name: pipeline
        in: query
        description: The pipeline of a gallery that this call creates, `photo` by default. It must agree with an existing one.
        required: false
        schema:
          $ref: '#/components/schemas/Pipeline'
      - name: face
        in: query
        description: 'Which face of a photo: `only` (the default), `largest`, `central`, `all`, or an index, largest first.'
        required: false
        schema:
          type: string
      - name: force
        in: query
        description: Accept an image that another subject has.
        required: false
        schema:
          type: boolean
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/Inputs'
          multipart/form-data:
            schema:
              type: object
              properties:
                files:
                  type: array
                  items:
                    type: string
                    format: binary
          application/octet-stream:
            schema:
              type: string
              format: binary
        required: true
      responses:
        '200':
          description: The subject had them all already
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Enrolled'
        '201':
          description: Enrolled
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Enrolled'
        default:
          description: Refused
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - key:
        - enroll
  /v1/galleries/{gallery}/identify:
    post:
      tags:
      - Recognition
      summary: Name every face
      description: A stranger's `subject` is null. One subject is given to at most one face of a photo.
      operationId: identify
      parameters:
      - name: gallery
        in: path
        required: true
        schema:
          type: string
          minLength: 1
        example: staff
      - name: method
        in: query
        description: The gallery's own by default.
        required: false
        schema:
          $ref: '#/components/schemas/Method'
      - name: top
        in: query
        description: The most candidates for each face, 5 by default.
        required: false
        schema:
          type: integer
          maximum: 50
          minimum: 1
      - name: face
        in: query
        description: 'Which faces of a photo: `all` (the default), `only`, `largest`, `central`, or an index, largest first.'
        required: false
        schema:
          type: string
      - name: false_match_rate
        in: query
        description: The share of strangers that may be given a name. The gallery's own by default.
        required: false
        schema:
          type: number
          format: double
          maximum: 0.5
          minimum: 1e-9
      - name: pipeline
        in: query
        description: Refuse unless the gallery has this pipeline.
        required: false
        schema:
          $ref: '#/components/schemas/Pipeline'
      - name: min_revision
        in: query
        description: Answer from this revision or a later one, whichever replica made it.
        required: false
        schema:
          type: integer
          format: int64
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/Inputs'
          multipart/form-data:
            schema:
              type: object
              properties:
                files:
                  type: array
                  items:
                    type: string
                    format: binary
          application/octet-stream:
            schema:
              type: string
              format: binary
        required: true
      responses:
        '200':
          description: The faces, if any
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Identification'
        default:
          description: Refused
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - key:
        - identify
  /v1/galleries/{gallery}/subjects/{subject}/verify:
    post:
      tags:
      - Recognition
      summary: Is it this person?
      description: The same answer as identification, for one subject alone and against the one-to-one threshold.
      operationId: verify
      parameters:
      - name: gallery
        in: path
        required: true
        schema:
          type: string
          minLength: 1
        example: staff
      - name: subject
        in: path
        description: Any printable text of up to 200 characters, percent-encoded.
        required: true
        schema:
          type: string
          minLength: 1
        example: Ada
      - name: method
        in: query
        description: The gallery's own by default.
        required: false
        schema:
          $ref: '#/components/schemas/Method'
      - name: top
        in: query
        description: The most candidates for each face, 5 by default.
        required: false
        schema:
          type: integer
          maximum: 50
          minimum: 1
      - name: face
        in: query
        description: 'Which faces of a photo: `all` (the default), `only`, `largest`, `central`, or an index, largest first.'
        required: false
        schema:
          type: string
      - name: false_match_rate
        in: query
        description: The share of strangers that may be given a name. The gallery's own by default.
        required: false
        schema:
          type: number
          format: double
          maximum: 0.5
          minimum: 1e-9
      - name: pipeline
        in: query
        description: Refuse unless the gallery has this pipeline.
        required: false
        schema:
          $ref: '#/components/schemas/Pipeline'
      - name: min_revision
        in: query
        description: Answer from this revision or a later one, whichever replica made it.
        required: false
        schema:
          type: integer
          format: int64
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/Inputs'
          multipart/form-data:
            schema:
              type: object
              properties:
                files:
                  type: array
                  items:
                    type: string
                    format: binary
          application/octet-stream:
            schema:
              type: string
              format: binary
        required: true
      responses:
        '200':
          description: The faces, if any
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Identification'
        default:
          description: Refused
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - key:
        - identify
  /v1/detect:
    post:
      tags:
      - Recognition
      summary: Find the faces in a photo
      operationId: detect
      parameters:
      - name: face
        in: query
        description: 'Which faces of a photo: `all` (the default), `only`, `largest`, `central`, or an index, largest first.'
        required: false
        schema:
          type: string
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/Inputs'
          multipart/form-data:
            schema:
              type: object
              properties:
                files:
                  type: array
                  items:
                    type: string
                    format: binary
          application/octet-stream:
            schema:
              type: string
              format: binary
        required: true
      responses:
        '200':
          description: The faces, if any
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Detections'
        default:
          description: Refused
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - key:
        - identify
  /v1/compare:
    post:
      tags:
      - Recognition
      summary: Do two photos show one person?
      description: Send them as two multipart files, or as `images`.
      operationId: compare
      parameters:
      - name: face
        in: query
        description: 'Which face of each photo: `only` (the default), `largest`, `central`, or an index, largest first.'
        required: false
        schema:
          type: string
      - name: false_match_rate
        in: query
        description: The share of pairs of different people that may match, 0.003 by default.
        required: false
        schema:
          type: number
          format: double
          maximum: 0.5
          minimum: 1e-9
      - name: pipeline
        in: query
        description: '`photo` for images and `vector` for vectors, by default.'
        required: false
        schema:
          $ref: '#/components/schemas/Pipeline'
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/Inputs'
          multipart/form-data:
            schema:
              type: object
              properties:
                files:
                  type: array
                  items:
                    type: string
                    format: binary
          application/octet-stream:
            schema:
              type: string
              format: binary
        required: true
      responses:
        '200':
          description: The verdict
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Comparison'
        default:
          description: Refused
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - key:
        - identify
  /v1/galleries:
    get:
      tags:
      - Galleries
      summary: List the galleries
      operationId: list_galleries
      responses:
        '200':
          description: Those that the key reaches, by name
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Galleries'
        default:
          description: Refused
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - key:
        - admin
  /v1/galleries/{gallery}:
    get:
      tags:
      - Galleries
      summary: Show a gallery's settings and state
      operationId: get_gallery
      parameters:
      - name: gallery
        in: path
        required: true
        schema:
          type: string
          minLength: 1
        example: staff
      - name: min_revision
        in: query
        description: Answer from this revision or a later one, whichever replica made it.
        required: false
        schema:
          type: integer
          format: int64
      responses:
        '200':
          description: The gallery
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Gallery'
        default:
          description: Refused
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - key:
        - admin
    put:
      tags:
      - Galleries
      summary: Create a gallery, or change its settings
      operationId: put_gallery
      parameters:
      - name: gallery
        in: path
        required: true
        schema:
          type: string
          minLength: 1
        example: staff
      - name: pipeline
        in: query
        description: The same as `pipeline` in the body.
        required: false
        schema:
          $ref: '#/components/schemas/Pipeline'
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/GallerySettings'
        required: true
      responses:
        '200':
          description: Changed
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Gallery'
        '201':
          description: Created
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Gallery'
        default:
          description: Refused
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - key:
        - admin
    delete:
      tags:
      - Galleries
      summary: Erase a gallery and everyone in it
      operationId: erase_gallery
      parameters:
      - name: gallery
        in: path
        required: true
        schema:
          type: string
          minLength: 1
        example: staff
      responses:
        '204':
          description: Erased
        default:
          description: Refused
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - key:
        - admin
  /v1/galleries/{gallery}/train:
    post:
      tags:
      - Galleries
      summary: Wait for training
      description: Training follows every change by itself. This answers once it has covered all that was enrolled before the call.
      operationId: train
      parameters:
      - name: gallery
        in: path
        required: true
        schema:
          type: string
          minLength: 1
        example: staff
      - name: method
        in: query
        description: Train this method as well as the gallery's own.
        required: false
        schema:
          $ref: '#/components/schemas/Method'
      responses:
        '200':
          description: Trained
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Gallery'
        default:
          description: Refused
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - key:
        - admin
  /v1/galleries/{gallery}/evaluate:
    post:
      tags:
      - Galleries
      summary: Measure each method on the gallery's own faces
      description: Cross-validated errors, plots, faces that look mislabelled, and subjects that look like one person.
      operationId: evaluate
      parameters:
      - name: gallery
        in: path
        required: true
        schema:
          type: string
          minLength: 1
        example: staff
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/EvaluationOptions'
        required: true
      responses:
        '200':
          description: The report
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/EvaluationReport'
        default:
          description: Refused
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - key:
        - admin
  /v1/galleries/{gallery}/subjects:
    get:
      tags:
      - Subjects
      summary: List the subjects
      description: In order of name, each with the SHA-256 of its uploads.
      operationId: list_subjects
      parameters:
      - name: gallery
        in: path
        required: true
        schema:
          type: string
          minLength: 1
        example: staff
      - name: cursor
        in: query
        description: The `next_cursor` of the page before.
        required: false
        schema:
          type: string
      - name: limit
        in: query
        description: The most subjects on a page, 100 by default.
        required: false
        schema:
          type: integer
          maximum: 1000
          minimum: 1
      - name: search
        in: query
        description: Only names that contain this, in any letter case.
        required: false
        schema:
          type: string
      - name: min_revision
        in: query
        description: Answer from this revision or a later one, whichever replica made it.
        required: false
        schema:
          type: integer
          format: int64
      responses:
        '200':
          description: A page
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Subjects'
        default:
          description: Refused
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - key:
        - enroll
  /v1/galleries/{gallery}/subjects/{subject}:
    get:
      tags:
      - Subjects
      summary: Show a subject and its faces
      operationId: get_subject
      parameters:
      - name: gallery
        in: path
        required: true
        schema:
          type: string
          minLength: 1
        example: staff
      - name: subject
        in: path
        description: Any printable text of up to 200 characters, percent-encoded.
        required: true
        schema:
          type: string
          minLength: 1
        example: Ada
      - name: min_revision
        in: query
        description: Answer from this revision or a later one, whichever replica made it.
        required: false
        schema:
          type: integer
          format: int64
      responses:
        '200':
          description: The subject
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/SubjectAtRevision'
        default:
          description: Refused
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - key:
        - enroll
    delete:
      tags:
      - Subjects
      summary: Erase a subject and its faces
      operationId: erase_subject
      parameters:
      - name: gallery
        in: path
        required: true
        schema:
          type: string
          minLength: 1
        example: staff
      - name: subject
        in: path
        description: Any printable text of up to 200 characters, percent-encoded.
        required: true
        schema:
          type: string
          minLength: 1
        example: Ada
      responses:
        '204':
          description: Erased
          headers:
            Facespan-Revision:
              schema:
                type: integer
                format: int64
        default:
          description: Refused
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - key:
        - enroll
    patch:
      tags:
      - Subjects
      summary: Rename a subject, or set its metadata
      operationId: edit_subject
      parameters:
      - name: gallery
        in: path
        required: true
        schema:
          type: string
          minLength: 1
        example: staff
      - name: subject
        in: path
        description: Any printable text of up to 200 characters, percent-encoded.
        required: true
        schema:
          type: string
          minLength: 1
        example: Ada
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/SubjectPatch'
        required: true
      responses:
        '200':
          description: The subject as it now is
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/SubjectAtRevision'
        default:
          description: Refused
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - key:
        - enroll
  /v1/galleries/{gallery}/faces/{id}/image:
    get:
      tags:
      - Faces
      summary: Get a face's stored crop
      operationId: face_image
      parameters:
      - name: gallery
        in: path
        required: true
        schema:
          type: string
          minLength: 1
        example: staff
      - name: id
        in: path
        required: true
        schema:
          type: string
        example: '1'
      responses:
        '200':
          description: The crop
          content:
            image/png:
              schema:
                type: string
                format: binary
        default:
          description: Refused
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - key:
        - enroll
  /v1/galleries/{gallery}/faces/{id}:
    delete:
      tags:
      - Faces
      summary: Erase a face
      description: Its subject stays, even with no face left.
      operationId: erase_face
      parameters:
      - name: gallery
        in: path
        required: true
        schema:
          type: string
          minLength: 1
        example: staff
      - name: id
        in: path
        required: true
        schema:
          type: string
        example: '1'
      responses:
        '204':
          description: Erased
          headers:
            Facespan-Revision:
              schema:
                type: integer
                format: int64
        default:
          description: Refused
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - key:
        - enroll
  /v1/galleries/{gallery}/export:
    get:
      tags:
      - Backup
      summary: Export a gallery or one subject
      description: A header line, each subject followed by its faces, and an end line with counts and a checksum.
      operationId: export_gallery
      parameters:
      - name: gallery
        in: path
        required: true
        schema:
          type: string
          minLength: 1
        example: staff
      - name: subject
        in: query
        description: This subject alone.
        required: false
        schema:
          type: string
          minLength: 1
      - name: min_revision
        in: query
        description: Answer from this revision or a later one, whichever replica made it.
        required: false
        schema:
          type: integer
          format: int64
      responses:
        '200':
          description: The export, streamed
          content:
            application/x-ndjson:
              schema:
                type: string
                format: binary
        default:
          description: Refused
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - key:
        - admin
  /v1/galleries/{gallery}/import:
    post:
      tags:
      - Backup
      summary: Restore an export, or load faces in bulk
      description: All or nothing. A bulk load has lines of `{"subject", "vector"}` or `{"subject", "image"}`, with optional `metadata`.
      operationId: import_gallery
      parameters:
      - name: gallery
        in: path
        required: true
        schema:
          type: string
          minLength: 1
        example: staff
      - name: mode
        in: query
        description: Needed if the gallery has faces.
        required: false
        schema:
          $ref: '#/components/schemas/ImportMode'
      - name: pipeline
        in: query
        description: 'The pipeline of a gallery that a bulk load creates: `photo` for images and `vector` for vectors, by default.'
        required: false
        schema:
          $ref: '#/components/schemas/Pipeline'
      - name: face
        in: query
        description: Which face of each photo in a bulk load, as in enrolment.
        required: false
        schema:
          type: string
      requestBody:
        content:
          application/octet-stream:
            schema:
              type: string
              format: binary
          application/x-ndjson:
            schema:
              type: string
              format: binary
        required: true
      responses:
        '200':
          description: Imported
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Imported'
        default:
          description: Refused
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - key:
        - admin
  /v1/keys:
    get:
      tags:
      - Keys
      summary: List the keys
      operationId: list_keys
      responses:
        '200':
          description: Those no wider than the caller's, oldest first
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Keys'
        default:
          description: Refused
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - key:
        - admin
    post:
      tags:
      - Keys
      summary: Create a key
      description: The answer is the only place where the key is ever shown. No key creates a wider one.
      operationId: create_key
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/Access'
        required: true
      responses:
        '201':
          description: Created
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Key'
        default:
          description: Refused
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - key:
        - admin
  /v1/keys/{id}:
    delete:
      tags:
      - Keys
      summary: Revoke a key
      operationId: revoke_key
      parameters:
      - name: id
        in: path
        required: true
        schema:
          type: string
      responses:
        '204':
          description: Revoked
        default:
          description: Refused
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - key:
        - admin
  /v1/whoami:
    get:
      tags:
      - Keys
      summary: Show what the caller's key may do
      operationId: whoami
      responses:
        '200':
          description: The key's role and gallery
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Access'
        default:
          description: Refused
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - key:
        - identify
  /healthz:
    get:
      tags:
      - Health
      summary: Is the process alive?
      operationId: healthz
      responses:
        '200':
          description: Alive
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Health'
        default:
          description: Refused
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - {}
  /readyz:
    get:
      tags:
      - Health
      summary: Should this server be sent calls?
      description: Not while its galleries load at start, nor while it is cut off from a shared database.
      operationId: readyz
      responses:
        '200':
          description: Ready
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Ready'
        default:
          description: Refused
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - {}
  /metrics:
    get:
      tags:
      - Health
      summary: Metrics for Prometheus
      operationId: metrics
      responses:
        '200':
          description: The text format
          content:
            text/plain:
              schema:
                type: string
        default:
          description: Refused
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - {}
components:
  schemas:
    Access:
      type: object
      description: What a caller may do.
      required:
      - role
      properties:
        role:
          $ref: '#/components/schemas/Role'
        gallery:
          type:
          - string
          - 'null'
          description: The only gallery that the key reaches. Null for all of them.
          minLength: 1
      additionalProperties: false
    Candidate:
      type: object
      required:
      - subject
      - residual
      - score
      - face_id
      - metadata
      properties:
        subject:
          type: string
        residual:
          type: number
          format: float
          description: The method's measure, which orders the candidates. Smaller is better.
        score:
          type: number
          format: float
          description: From −1 to 1, whatever the method. Larger is better.
        face_id:
          type: string
          description: The subject's enrolled face that is nearest to the probe.
        metadata:
          type:
          - object
          - 'null'
          additionalProperties: {}
          propertyNames:
            type: string
    Code:
      type: string
      description: What went wrong. Codes are stable; the wording of `detail` is not.
      enum:
      - invalid_request
      - invalid_query
      - invalid_name
      - invalid_settings
      - invalid_import
      - unauthorized
      - forbidden
      - foreign_request
      - not_found
      - gallery_not_found
      - subject_not_found
      - face_not_found
      - key_not_found
      - method_not_allowed
      - request_timeout
      - pipeline_conflict
      - duplicate_face
      - subject_exists
      - gallery_not_empty
      - revision_ahead
      - request_too_large
      - image_too_large
      - unsupported_format
      - limit_exceeded
      - undecodable_image
      - blank_image
      - no_face
      - several_faces
      - face_too_small
      - face_too_blurred
      - wrong_input
      - invalid_vector
      - cannot_evaluate
      - internal
      - training_failed
      - overloaded
      - models_unavailable
      - gallery_unavailable
      - database_unavailable
      - disk_full
      - memory_full
    Comparison:
      type: object
      required:
      - match
      - score
      - threshold
      - faces
      properties:
        match:
          type: boolean
          description: Whether the score reaches the threshold.
        score:
          type: number
          format: float
        threshold:
          type: number
          format: float
        faces:
          type: array
          items:
            $ref: '#/components/schemas/Place'
          description: The two faces that were compared.
    CrcParams:
      type: object
      required:
      - mu
      properties:
        mu:
          type: number
          format: double
          description: Ridge of the regression on all faces.
      additionalProperties: false
    Criterion:
      type: string
      description: 'What the projection maximises: between-class error over, or minus, within-class error.'
      enum:
      - ratio
      - margin
    DetectedFace:
      type: object
      required:
      - box
      - landmarks
      - confidence
      properties:
        input:
          type:
          - integer
          - 'null'
          description: Which image it came from, counted from 0, if several were sent.
          minimum: 0
        box:
          $ref: '#/components/schemas/Rect'
        landmarks:
          type: array
          items:
            type: array
            items:
              type: integer
              format: int32
          description: The eyes, the nose and the corners of the mouth, as x and y.
        confidence:
          type: number
          format: float
          description: The detector's, from 0 to 1.
    Detections:
      type: object
      required:
      - faces
      properties:
        faces:
          type: array
          items:
            $ref: '#/components/schemas/DetectedFace'
          description: Largest first.
    Duplicate:
      type: object
      required:
      - subjects
      - score
      properties:
        subjects:
          type: array
          items:
            type: string
          maxItems: 2
          minItems: 2
        score:
          type: number
          format: float
          description: Most faces of each score at least this against the other.
    Enrolled:
      type: object
      required:
      - subject
      - faces
      - revision
      properties:
        subject:
          type: string
        faces:
          type: array
          items:
            $ref: '#/components/schemas/Face'
          description: In the order they were sent, whether new or enrolled before.
        revision:
          type: integer
          format: int64
    EvaluationOptions:
      type: object
      properties:
        methods:
          type: array
          items:
            $ref: '#/components/schemas/Method'
          description: The methods to compare; all of them by default.
          default:
          - lcdrc
          - ktsrc
          - lrc
          - ldrc
          - tptsr
          - crc
          - src
          - nn
          minItems: 1
        splits:
          type: integer
          description: How many times the faces are divided into enrolled ones and probes.
          default: 5
          maximum: 50
          minimum: 1
        split:
          $ref: '#/components/schemas/SplitOrder'
          default: random
        seed:
          type: integer
          format: int64
          description: The same seed gives the same splits.
          default: 0
          minimum: 0
        train_per_subject:
          type:
          - integer
          - 'null'
          description: Faces enrolled for each subject, who always keeps one as a probe. Half of them when null.
          default: null
          maximum: 1000
          minimum: 1
        params:
          type: object
          description: |-
            Parameters by method, each a value or a list to try: `{"ktsrc": {"sigma": [0.5, 1, 2]}}`.
            Every combination is a row of the report, up to 100 in all.
        false_match_rate:
          type:
          - number
          - 'null'
          format: double
          description: Sets the threshold at which FPIR and FNIR are reported; the gallery's own when null.
          default: null
          exclusiveMaximum: 1
          exclusiveMinimum: 0
        audit:
          type: boolean
          description: Whether to look for mislabelled faces and duplicate subjects.
          default: true
        plots:
          type: boolean
          description: Whether to draw the plots, which takes longer.
          default: false
      additionalProperties: false
    EvaluationReport:
      type: object
      required:
      - subjects
      - faces
      - splits
      - seed
      - false_match_rate
      - results
      - mislabelled
      - duplicates
      - notes
      - plots
      properties:
        subjects:
          type: integer
          description: Subjects that the rates were measured on.
          minimum: 0
        faces:
          type: integer
          description: Their faces.
          minimum: 0
        splits:
          type: integer
          minimum: 0
        seed:
          type: integer
          format: int64
          minimum: 0
        false_match_rate:
          type: number
          format: double
        results:
          type: array
          items:
            $ref: '#/components/schemas/EvaluationResult'
          description: A row for each method and choice of parameters. Empty if `notes` says why.
        mislabelled:
          type: array
          items:
            $ref: '#/components/schemas/Mislabelled'
          description: Faces that do not match the subject they are enrolled under, likeliest first.
        duplicates:
          type: array
          items:
            $ref: '#/components/schemas/Duplicate'
          description: Pairs of subjects that look like one person, likeliest first.
        notes:
          type: array
          items:
            type: string
          description: What was sampled, or could not be measured.
        plots:
          type: array
          items:
            $ref: '#/components/schemas/Plot'
    EvaluationResult:
      type: object
      required:
      - method
      - params
      - probes
      - rank1_error
      - rank5_error
      - open_set
      - probe_ms
      - train_ms
      properties:
        method:
          $ref: '#/components/schemas/Method'
        params:
          type: object
          description: The parameters that were set for this row.
        probes:
          type: integer
          description: Probes of enrolled subjects, over all splits.
          minimum: 0
        rank1_error:
          $ref: '#/components/schemas/Spread'
          description: The share of them whose subject was not ranked first.
        rank5_error:
          $ref: '#/components/schemas/Spread'
          description: The share whose subject was not among the first five.
        open_set:
          $ref: '#/components/schemas/OpenSet'
        probe_ms:
          type: number
          format: double
          description: Mean milliseconds to rank a probe, once its features are known.
        train_ms:
          type: number
          format: double
          description: Mean milliseconds to train.
    Face:
      type: object
      description: An enrolled face.
      required:
      - id
      - box
      - sha256
      - created_at
      - sent_at
      properties:
        id:
          type: string
        box:
          oneOf:
          - $ref: '#/components/schemas/Rect'
            description: Where it was in the upload. Null for a vector.
          - type: 'null'
        sha256:
          type: string
          description: Of the uploaded file, or of a vector's values as little-endian 32-bit floats.
        created_at:
          type: string
          format: date-time
        sent_at:
          type: string
          format: date-time
          description: When it was last sent. Retention counts from here.
    Galleries:
      type: object
      required:
      - galleries
      properties:
        galleries:
          type: array
          items:
            $ref: '#/components/schemas/Gallery'
    Gallery:
      type: object
      required:
      - name
      - pipeline
      - size
      - method
      - params
      - false_match_rate
      - retention_days
      - dimensions
      - subjects
      - faces
      - revision
      - trained_revision
      - threshold
      - state
      properties:
        name:
          type: string
        pipeline:
          $ref: '#/components/schemas/Pipeline'
        size:
          type:
          - array
          - 'null'
          items:
            type: integer
            format: int32
            minimum: 0
          description: Width and height, in a `pixels` gallery.
        method:
          $ref: '#/components/schemas/Method'
        params:
          $ref: '#/components/schemas/Params'
          description: Every parameter in force, defaults included.
        false_match_rate:
          type: number
          format: double
        retention_days:
          type:
          - number
          - 'null'
          format: double
        dimensions:
          type:
          - integer
          - 'null'
          description: The length of a face's features. Null until a `vector` gallery has its first.
          minimum: 0
        subjects:
          type: integer
          format: int64
        faces:
          type: integer
          format: int64
        revision:
          type: integer
          format: int64
          description: Rises with every change.
        trained_revision:
          type: integer
          format: int64
          description: The revision that this server last trained on.
        threshold:
          type:
          - number
          - 'null'
          format: float
          description: The score that names a face. Null unless the gallery is ready.
        state:
          $ref: '#/components/schemas/Readiness'
        detail:
          type:
          - string
          - 'null'
          description: Why the gallery is unavailable.
    GallerySettings:
      type: object
      description: Settings that are left out stay as they are.
      properties:
        pipeline:
          oneOf:
          - $ref: '#/components/schemas/Pipeline'
            description: Fixed at creation.
          - type: 'null'
        size:
          type:
          - array
          - 'null'
          items:
            type: integer
            format: int32
            minimum: 0
          description: Width and height of a `pixels` gallery's faces, 32×32 by default. Fixed at creation.
          maxItems: 2
          minItems: 2
        method:
          oneOf:
          - $ref: '#/components/schemas/Method'
          - type: 'null'
        params:
          type:
          - object
          - 'null'
          description: 'Parameters by method, such as `{"ktsrc": {"sigma": 2}}`. A null restores the default.'
          additionalProperties: {}
          propertyNames:
            type: string
        false_match_rate:
          type:
          - number
          - 'null'
          format: double
          description: The share of strangers that may be given a name.
          maximum: 0.5
          minimum: 1e-9
        retention_days:
          type:
          - number
          - 'null'
          format: double
          description: A face is erased this long after it was last sent. Null keeps faces for ever.
          maximum: 36500
          exclusiveMinimum: 0
      additionalProperties: false
    Health:
      type: object
      required:
      - status
      properties:
        status:
          type: string
          description: Always `ok`.
    Identification:
      type: object
      required:
      - faces
      - method
      - exact
      - revision
      properties:
        faces:
          type: array
          items:
            $ref: '#/components/schemas/IdentifiedFace'
          description: Largest first. Empty if the photo shows no face.
        method:
          $ref: '#/components/schemas/Method'
        exact:
          type: boolean
          description: False if the method ran on a shortlist, or on matrices that are being retrained.
        revision:
          type: integer
          format: int64
    IdentifiedFace:
      allOf:
      - $ref: '#/components/schemas/Place'
      - type: object
        required:
        - subject
        - score
        - threshold
        - candidates
        properties:
          input:
            type:
            - integer
            - 'null'
            description: Which image or vector it came from, counted from 0, if several were sent.
            minimum: 0
          subject:
            type:
            - string
            - 'null'
            description: Null for a stranger.
          score:
            type:
            - number
            - 'null'
            format: float
            description: The first candidate's. Null if nobody is enrolled.
          threshold:
            type: number
            format: float
            description: The score that names a face.
          candidates:
            type: array
            items:
              $ref: '#/components/schemas/Candidate'
            description: Distinct subjects, best first. An `identify` key sees only one that is named.
    ImportMode:
      type: string
      description: What becomes of the faces that a gallery has.
      enum:
      - merge
      - replace
    Imported:
      type: object
      required:
      - subjects
      - faces
      - revision
      properties:
        subjects:
          type: integer
          format: int64
          description: The subjects in the import.
        faces:
          type: integer
          format: int64
          description: The distinct faces in the import.
        revision:
          type: integer
          format: int64
    Inputs:
      type: object
      description: One image or vector, or several.
      properties:
        image:
          type:
          - string
          - 'null'
          description: The file in base64, with or without a `data:` prefix.
        images:
          type:
          - array
          - 'null'
          items:
            type: string
        vector:
          type:
          - array
          - 'null'
          items:
            type: number
            format: float
        vectors:
          type:
          - array
          - 'null'
          items:
            type: array
            items:
              type: number
              format: float
      additionalProperties: false
    Key:
      type: object
      required:
      - id
      - role
      - gallery
      - created_at
      properties:
        id:
          type: string
        role:
          $ref: '#/components/schemas/Role'
        gallery:
          type:
          - string
          - 'null'
        created_at:
          type: string
          format: date-time
        key:
          type:
          - string
          - 'null'
          description: The key itself, shown only when it is made.
    Keys:
      type: object
      required:
      - keys
      properties:
        keys:
          type: array
          items:
            $ref: '#/components/schemas/Key'
    KtsrcParams:
      type: object
      required:
      - sigma
      - mu
      properties:
        sigma:
          type: number
          format: double
          description: Width of the Gaussian kernel.
        mu:
          type: number
          format: double
          description: Ridge of the first stage.
        mu2:
          type:
          - number
          - 'null'
          format: double
          description: Ridge of the second stage; `mu` when null.
        neighbours:
          type:
          - integer
          - 'null'
          description: Faces kept for the second stage. Chosen from the gallery when null.
          minimum: 0
      additionalProperties: false
    LcdrcParams:
      type: object
      required:
      - ridge
      - collaborative_ridge
      - criterion
      - shrinkage
      properties:
        ridge:
          type: number
          format: double
          description: Ridge of a regression on one subject, per face of that subject.
        collaborative_ridge:
          type: number
          format: double
          description: Ridge of the regression on all other subjects' faces.
        criterion:
          $ref: '#/components/schemas/Criterion'
        shrinkage:
          type: number
          format: double
          description: How far the within-class scatter is pulled towards a sphere.
        dimensions:
          type:
          - integer
          - 'null'
          description: Directions kept. Chosen from the gallery when null.
          minimum: 0
      additionalProperties: false
    LdrcParams:
      type: object
      required:
      - ridge
      - shrinkage
      properties:
        ridge:
          type: number
          format: double
          description: Ridge of a regression on one subject, per face of that subject.
        shrinkage:
          type: number
          format: double
          description: How far the within-class scatter is pulled towards a sphere.
        dimensions:
          type:
          - integer
          - 'null'
          description: Directions kept. Chosen from the gallery when null.
          minimum: 0
      additionalProperties: false
    LrcParams:
      type: object
      required:
      - ridge
      properties:
        ridge:
          type: number
          format: double
          description: Ridge of a regression on one subject, per face of that subject.
      additionalProperties: false
    Method:
      type: string
      description: How subjects are ranked.
      enum:
      - lcdrc
      - ktsrc
      - lrc
      - ldrc
      - tptsr
      - crc
      - src
      - nn
    Mislabelled:
      type: object
      required:
      - face_id
      - subject
      - resembles
      - score
      - own_score
      properties:
        face_id:
          type: string
        subject:
          type: string
          description: The subject that it is enrolled under.
        resembles:
          type:
          - string
          - 'null'
          description: Null if it matches nobody else either.
        score:
          type:
          - number
          - 'null'
          format: float
          description: Against the subject that it resembles.
        own_score:
          type: number
          format: float
          description: Against its own subject's other faces.
    NnParams:
      type: object
      description: Nearest neighbour has nothing to set.
      additionalProperties: false
    OpenSet:
      type: object
      description: |-
        FPIR is the share of strangers given a name. FNIR is the share of enrolled subjects' probes not
        given their own.
      required:
      - strangers
      - fpir
      - fnir
      properties:
        strangers:
          type: integer
          description: Probes of strangers, over all splits.
          minimum: 0
        fpir:
          type: number
          format: double
          description: At the threshold for `false_match_rate`.
        fnir:
          type: number
          format: double
          description: At the same threshold.
        fnir_at_fpir_1:
          type:
          - number
          - 'null'
          format: double
          description: FNIR with the threshold moved to name 1% of strangers; null with fewer than 100 of them.
        fnir_at_fpir_0_3:
          type:
          - number
          - 'null'
          format: double
          description: The same for 0.3%; null with fewer than 334.
    Params:
      type: object
      description: Every method's parameters, keyed by method.
      required:
      - lcdrc
      - ktsrc
      - lrc
      - ldrc
      - tptsr
      - crc
      - src
      - nn
      properties:
        lcdrc:
          $ref: '#/components/schemas/LcdrcParams'
        ktsrc:
          $ref: '#/components/schemas/KtsrcParams'
        lrc:
          $ref: '#/components/schemas/LrcParams'
        ldrc:
          $ref: '#/components/schemas/LdrcParams'
        tptsr:
          $ref: '#/components/schemas/TptsrParams'
        crc:
          $ref: '#/components/schemas/CrcParams'
        src:
          $ref: '#/components/schemas/SrcParams'
        nn:
          $ref: '#/components/schemas/NnParams'
      additionalProperties: false
    Pipeline:
      type: string
      description: What a gallery takes as input.
      enum:
      - photo
      - crop
      - pixels
      - vector
    Place:
      type: object
      description: Where a face is, in pixels of the upright, full-size image.
      required:
      - box
      - landmarks
      properties:
        box:
          oneOf:
          - $ref: '#/components/schemas/Rect'
            description: Null for a vector.
          - type: 'null'
        landmarks:
          type:
          - array
          - 'null'
          items:
            type: array
            items:
              type: integer
              format: int32
          description: The eyes, the nose and the corners of the mouth, as x and y. Null unless the pipeline is `photo`.
    Plot:
      type: object
      required:
      - name
      - svg
      properties:
        name:
          type: string
          description: '`cmc`, `det`, or the parameter that the error is plotted against.'
        svg:
          type: string
          description: A whole SVG document.
    Problem:
      type: object
      description: Why a call was refused, as in RFC 9457.
      required:
      - type
      - title
      - status
      - code
      - detail
      properties:
        type:
          type: string
          description: Always `about:blank`; `code` tells problems apart.
        title:
          type: string
        status:
          type: integer
          format: int32
          minimum: 0
        code:
          $ref: '#/components/schemas/Code'
        detail:
          type: string
          description: What went wrong, and what to do about it.
        boxes:
          type: array
          items:
            $ref: '#/components/schemas/Rect'
          description: With `several_faces`, the faces to choose from, largest first.
    Readiness:
      type: string
      description: Whether this server has the gallery in memory.
      enum:
      - ready
      - loading
      - unavailable
    Ready:
      type: object
      required:
      - status
      - version
      - runtime
      properties:
        status:
          type: string
          description: Always `ready`.
        version:
          type: string
        runtime:
          type:
          - string
          - 'null'
          description: 'What runs the `photo` pipeline: `onnxruntime` or `rust`. Null while its models are missing.'
    Rect:
      type: object
      description: A box in pixels of the upright, full-size image, clipped to it.
      required:
      - x
      - y
      - width
      - height
      properties:
        x:
          type: integer
          format: int32
        y:
          type: integer
          format: int32
        width:
          type: integer
          format: int32
        height:
          type: integer
          format: int32
    Role:
      type: string
      description: Each role may do all that the one before it may.
      enum:
      - identify
      - enroll
      - admin
    SplitOrder:
      type: string
      description: Which of a subject's faces are enrolled.
      enum:
      - random
      - first
    Spread:
      type: object
      description: A rate's mean over the splits, and its standard deviation between them.
      required:
      - mean
      properties:
        mean:
          type: number
          format: double
        deviation:
          type:
          - number
          - 'null'
          format: double
          description: Null with a single split.
    SrcParams:
      type: object
      required:
      - sparsity
      properties:
        sparsity:
          type: number
          format: double
          description: Weight of the L1 penalty.
      additionalProperties: false
    Subject:
      type: object
      required:
      - subject
      - metadata
      - created_at
      - faces
      properties:
        subject:
          type: string
        metadata:
          type:
          - object
          - 'null'
          additionalProperties: {}
          propertyNames:
            type: string
        created_at:
          type: string
          format: date-time
        faces:
          type: array
          items:
            $ref: '#/components/schemas/Face'
          description: In order of enrolment.
    SubjectAtRevision:
      allOf:
      - $ref: '#/components/schemas/Subject'
      - type: object
        required:
        - revision
        properties:
          revision:
            type: integer
            format: int64
    SubjectPatch:
      type: object
      description: What is left out stays as it is.
      properties:
        subject:
          type:
          - string
          - 'null'
          description: The new name. The field may also be called `name`.
          minLength: 1
        metadata:
          type:
          - object
          - 'null'
          description: Replaces the metadata. Null removes it.
          additionalProperties: {}
          propertyNames:
            type: string
      additionalProperties: false
    Subjects:
      type: object
      required:
      - subjects
      - next_cursor
      - revision
      properties:
        subjects:
          type: array
          items:
            $ref: '#/components/schemas/Subject'
        next_cursor:
          type:
          - string
          - 'null'
          description: Null on the last page.
        revision:
          type: integer
          format: int64
    TptsrParams:
      type: object
      required:
      - mu
      properties:
        mu:
          type: number
          format: double
          description: Ridge of the first stage.
        mu2:
          type:
          - number
          - 'null'
          format: double
          description: Ridge of the second stage; `mu` when null.
        neighbours:
          type:
          - integer
          - 'null'
          description: Faces kept for the second stage. Chosen from the gallery when null.
          minimum: 0
      additionalProperties: false
  securitySchemes:
    key:
      type: http
      scheme: bearer
