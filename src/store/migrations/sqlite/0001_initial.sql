-- Times are Unix seconds. Ids are never reused.

-- A gallery without a name is unseen: an import that is being staged while
-- `staged_at` is recent, and otherwise rubbish that waits to be swept.
CREATE TABLE galleries (
    id              INTEGER PRIMARY KEY AUTOINCREMENT,
    name            TEXT UNIQUE,
    pipeline        TEXT NOT NULL,
    settings        TEXT NOT NULL,
    dimensions      BIGINT,
    subjects        BIGINT NOT NULL DEFAULT 0,
    faces           BIGINT NOT NULL DEFAULT 0,
    revision        BIGINT NOT NULL DEFAULT 0,
    erased_revision BIGINT NOT NULL DEFAULT 0,
    staged_at       BIGINT
);

-- `oldest_at` is the least `sent_at` of a subject's faces, or `created_at` if it has none.
CREATE TABLE subjects (
    id          INTEGER PRIMARY KEY AUTOINCREMENT,
    gallery_id  BIGINT NOT NULL REFERENCES galleries (id),
    name        TEXT NOT NULL,
    lowercase   TEXT NOT NULL,
    created_at  BIGINT NOT NULL,
    oldest_at   BIGINT NOT NULL,
    metadata    TEXT,
    UNIQUE (gallery_id, name)
);
CREATE INDEX subjects_in_order ON subjects (gallery_id, id);
CREATE INDEX subjects_in_any_case ON subjects (gallery_id, lowercase);
CREATE INDEX subjects_by_age ON subjects (gallery_id, oldest_at);

-- The crop comes last, so that reading the rest does not read it.
CREATE TABLE faces (
    id          INTEGER PRIMARY KEY AUTOINCREMENT,
    subject_id  BIGINT NOT NULL REFERENCES subjects (id),
    sha256      BLOB NOT NULL,
    box         TEXT NOT NULL,
    created_at  BIGINT NOT NULL,
    sent_at     BIGINT NOT NULL,
    version     BIGINT NOT NULL,
    features    BLOB NOT NULL,
    crop        BLOB,
    UNIQUE (sha256, subject_id, box)
);
CREATE INDEX faces_of_subject ON faces (subject_id, sent_at);

-- The subjects that each revision touched.
CREATE TABLE changes (
    gallery_id  BIGINT NOT NULL REFERENCES galleries (id),
    revision    BIGINT NOT NULL,
    subject_id  BIGINT NOT NULL,
    PRIMARY KEY (gallery_id, revision, subject_id)
);

CREATE TABLE api_keys (
    id          TEXT PRIMARY KEY,
    sha256      BLOB NOT NULL,
    role        TEXT NOT NULL,
    gallery     TEXT,
    created_at  BIGINT NOT NULL
);

-- 'keys' counts changes to the keys; 'unscrubbed' counts erasures since the last scrub.
CREATE TABLE counters (
    name        TEXT PRIMARY KEY,
    value       BIGINT NOT NULL
);
INSERT INTO counters (name, value) VALUES ('keys', 0), ('unscrubbed', 0);
