-- The room's database, in the newest format. A change here needs a migration in migrations.py.
-- AUTOINCREMENT ids are never reused, even after a wipe, so a stale page cannot act on the next group's rows.

-- Exactly one row.
CREATE TABLE room (
    presenter_secret TEXT NOT NULL,
    join_key TEXT NOT NULL,
    join_code TEXT NOT NULL,
    group_id TEXT NOT NULL,  -- Identifies the attendees between two wipes. Not a secret.
    activity INTEGER,  -- The current activities.id.
    frozen_activity INTEGER  -- The activities.id on the projector while the room is frozen, else NULL.
);

-- The only rows that survive a wipe.
CREATE TABLE settings (
    name TEXT PRIMARY KEY,
    value TEXT NOT NULL
) WITHOUT ROWID;

-- The presenter is guest 0, and has no row.
CREATE TABLE guests (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    token TEXT NOT NULL UNIQUE,  -- The value of the guest's cookie.
    removed INTEGER NOT NULL DEFAULT 0
);

CREATE TABLE activities (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    kind TEXT NOT NULL,
    key TEXT,  -- Starting an activity with the same key, kind and settings resumes this one.
    settings TEXT NOT NULL,  -- JSON.
    phase TEXT NOT NULL,
    state TEXT NOT NULL DEFAULT '{}',  -- JSON.
    revision INTEGER NOT NULL DEFAULT 0
);

CREATE TABLE answers (
    activity INTEGER,
    question INTEGER,
    guest INTEGER,
    value TEXT NOT NULL,  -- JSON.
    PRIMARY KEY (activity, question, guest)
) WITHOUT ROWID;

-- Be the network: one row for each change to a weight.
CREATE TABLE moves (
    activity INTEGER,
    number INTEGER,
    guest INTEGER NOT NULL,
    request_key TEXT,  -- The phone's idempotency key.
    weight_index INTEGER NOT NULL,
    value REAL NOT NULL,
    error_before REAL NOT NULL,
    error_after REAL NOT NULL,
    time REAL NOT NULL,
    PRIMARY KEY (activity, number)
) WITHOUT ROWID;

CREATE TABLE drawings (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    guest INTEGER NOT NULL,
    send_key TEXT NOT NULL,  -- The phone's idempotency key.
    activity INTEGER NOT NULL,
    collection TEXT NOT NULL,  -- 'digits', 'own' or 'fooling'.
    asked TEXT,  -- The class in the prompt.
    label TEXT,  -- Equal to `asked` until the presenter corrects it.
    state TEXT NOT NULL CHECK (state IN ('approved', 'waiting', 'hidden')),
    revealed INTEGER NOT NULL,
    -- The Verdict when the drawing was sent: its status, label, runner_up and reason.
    status TEXT,
    best TEXT,
    rival TEXT,
    reason TEXT,
    pixels BLOB NOT NULL,  -- 784 bytes.
    strokes TEXT NOT NULL,  -- JSON.
    UNIQUE (guest, send_key)
);

-- A covering index: listing drawings reads no pixels or strokes.
CREATE INDEX drawings_listed ON drawings (collection, id, guest, activity, asked, label, state, revealed);

-- A cache of each model's Verdict for each drawing.
CREATE TABLE verdicts (
    model TEXT,  -- A digest of the model's content.
    drawing INTEGER,
    status TEXT NOT NULL,
    label TEXT,
    runner_up TEXT,
    reason TEXT,
    PRIMARY KEY (model, drawing)
) WITHOUT ROWID;
