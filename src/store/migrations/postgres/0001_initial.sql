-- The same tables as on SQLite, whose migration explains them.

CREATE TABLE galleries (
    id              BIGINT GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    name            TEXT COLLATE "C" UNIQUE,
    pipeline        TEXT NOT NULL,
    settings        TEXT NOT NULL,
    dimensions      BIGINT,
    subjects        BIGINT NOT NULL DEFAULT 0,
    faces           BIGINT NOT NULL DEFAULT 0,
    revision        BIGINT NOT NULL DEFAULT 0,
    erased_revision BIGINT NOT NULL DEFAULT 0,
    staged_at       BIGINT
);

CREATE TABLE subjects (
    id          BIGINT GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    gallery_id  BIGINT NOT NULL REFERENCES galleries (id),
    name        TEXT COLLATE "C" NOT NULL,
    lowercase   TEXT NOT NULL,
    created_at  BIGINT NOT NULL,
    oldest_at   BIGINT NOT NULL,
    metadata    TEXT,
    UNIQUE (gallery_id, name)
);
CREATE INDEX subjects_in_order ON subjects (gallery_id, id);
CREATE INDEX subjects_in_any_case ON subjects (gallery_id, lowercase);
CREATE INDEX subjects_by_age ON subjects (gallery_id, oldest_at);

CREATE TABLE faces (
    id          BIGINT GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    subject_id  BIGINT NOT NULL REFERENCES subjects (id),
    sha256      BYTEA NOT NULL,
    box         TEXT NOT NULL,
    created_at  BIGINT NOT NULL,
    sent_at     BIGINT NOT NULL,
    version     BIGINT NOT NULL,
    features    BYTEA NOT NULL,
    crop        BYTEA,
    UNIQUE (sha256, subject_id, box)
);
-- In the order that faces are read, or the planner would get that order from the primary key.
CREATE INDEX faces_of_subject ON faces (subject_id, id);

-- The planner's statistics keep sample values, which would outlive an erasure.
ALTER TABLE subjects
    ALTER name SET STATISTICS 0,
    ALTER lowercase SET STATISTICS 0,
    ALTER metadata SET STATISTICS 0;
ALTER TABLE faces
    ALTER sha256 SET STATISTICS 0,
    ALTER box SET STATISTICS 0,
    ALTER features SET STATISTICS 0,
    ALTER crop SET STATISTICS 0;

CREATE TABLE changes (
    gallery_id  BIGINT NOT NULL REFERENCES galleries (id),
    revision    BIGINT NOT NULL,
    subject_id  BIGINT NOT NULL,
    PRIMARY KEY (gallery_id, revision, subject_id)
);

-- Statistics from before a gallery was filled would say that it has one row, and then any index
-- that starts with `gallery_id` looks as good as the right one.
ALTER TABLE subjects ALTER gallery_id SET STATISTICS 0;
ALTER TABLE changes ALTER gallery_id SET STATISTICS 0, ALTER revision SET STATISTICS 0;

CREATE TABLE api_keys (
    id          TEXT PRIMARY KEY,
    sha256      BYTEA NOT NULL,
    role        TEXT NOT NULL,
    gallery     TEXT,
    created_at  BIGINT NOT NULL
);

CREATE TABLE counters (
    name        TEXT PRIMARY KEY,
    value       BIGINT NOT NULL
);
INSERT INTO counters (name, value) VALUES ('keys', 0);
