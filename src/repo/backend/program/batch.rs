//! Reads objects through `git cat-file --batch`, with a process for each thread that is reading.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::process::{Child, ChildStdin, ChildStdout, Stdio};
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};
use std::thread;

use anyhow::{Result, bail};
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::Program;
use super::command::{complaint, run};
use crate::repo::backend::ObjectStore;
use crate::repo::id::ObjectId;

/// As much as a pipe holds.
const BUFFER_BYTES: usize = 64 << 10;

/// Fewer objects than this are read one by one sooner than another process starts.
const SMALLEST_BATCH: usize = 100;

pub(super) struct Readers {
    program: Program,
    is_partial_clone: bool,
    idle: Mutex<Vec<Reader>>,
    /// Objects that were read ahead, until they are asked for.
    ready: Mutex<FxHashMap<ObjectId, Vec<u8>>>,
    /// Why the first unreadable object was so. One is enough to end the run.
    damage: OnceLock<String>,
}

impl Readers {
    pub(super) fn new(program: Program) -> Self {
        Self {
            is_partial_clone: program.config.is_partial_clone(),
            program,
            idle: Mutex::default(),
            ready: Mutex::default(),
            damage: OnceLock::new(),
        }
    }

    fn idle(&self) -> MutexGuard<'_, Vec<Reader>> {
        self.idle.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn ready(&self) -> MutexGuard<'_, FxHashMap<ObjectId, Vec<u8>>> {
        self.ready.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Asks for all `ids` at once, which spares a wait for each answer.
    fn read_batch(&self, ids: &[ObjectId]) -> io::Result<()> {
        let mut reader = Reader::start(&self.program, &["--buffer"])?;
        let requests = reader.requests.take();
        let lines: String = ids.iter().map(|id| format!("{id}\n")).collect();
        thread::scope(|scope| {
            // Closing its input makes git send the last answers.
            scope.spawn(|| requests.map(|mut requests| requests.write_all(lines.as_bytes())));
            // If this ends early, dropping the reader stops git, and that stops the writer.
            let mut reader = reader;
            for &id in ids {
                // A large object is read again when it is needed, so that only one is held at a time.
                if let Some(object) = reader.next_answer()?
                    && object.len() <= BUFFER_BYTES
                {
                    self.ready().insert(id, object);
                }
            }
            Ok(())
        })
    }

    fn is_loose(&self, id: ObjectId) -> bool {
        let hex = id.to_string();
        let (folder, name) = hex.split_at(2);
        let objects = &self.program.location.objects_dir;
        objects.join(folder).join(name).exists()
    }

    /// A batch does not say why it failed, so this asks for the one object again.
    fn explain_failure(&self, id: ObjectId) -> Result<Option<Vec<u8>>> {
        if let Some(damage) = self.damage.get() {
            bail!("{damage}");
        }
        let mut git = self.program.git();
        git.args(["cat-file", "-p", &id.to_string()]);
        let complaint = complaint(&run(git.stdout(Stdio::null()), b"")?);
        // An older git ends when it may not fetch what a partial clone lacks.
        if self.is_partial_clone && complaint.contains("not allowed") {
            return Ok(None);
        }
        bail!("{}", self.damage.get_or_init(|| complaint))
    }
}

impl ObjectStore for Readers {
    fn read(&self, id: ObjectId) -> Result<Option<Vec<u8>>> {
        if let Some(object) = self.ready().remove(&id) {
            return Ok(Some(object));
        }
        let idle = self.idle().pop();
        let mut reader = match idle {
            Some(reader) => reader,
            None => Reader::start(&self.program, &[])?,
        };
        let Ok(object) = reader.read(id) else {
            return self.explain_failure(id);
        };
        self.idle().push(reader);
        // Git also calls a loose object missing when it is corrupt.
        if object.is_none() && self.is_loose(id) {
            return self.explain_failure(id);
        }
        Ok(object)
    }

    fn reads_ahead(&self) -> bool {
        true
    }

    fn read_ahead(&self, ids: &[ObjectId]) {
        // The order of the paths is about that of the pack, which git reads fastest.
        let mut seen = FxHashSet::default();
        let ids: Vec<ObjectId> = ids.iter().copied().filter(|id| seen.insert(*id)).collect();
        if ids.len() < SMALLEST_BATCH {
            return;
        }
        let batch = ids
            .len()
            .div_ceil(rayon::current_num_threads())
            .max(SMALLEST_BATCH);
        // Whatever fails here fails again when the object is asked for, and is explained then.
        ids.par_chunks(batch).for_each(|ids| {
            self.read_batch(ids).ok();
        });
    }
}

struct Reader {
    child: Child,
    requests: Option<ChildStdin>,
    answers: BufReader<ChildStdout>,
}

impl Reader {
    fn start(program: &Program, options: &[&str]) -> io::Result<Self> {
        let mut child = program
            .git()
            .args(["cat-file", "--batch=%(objectsize)"])
            .args(options)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()?;
        let requests = child.stdin.take();
        let answers = child.stdout.take().ok_or(io::ErrorKind::BrokenPipe)?;
        Ok(Self {
            child,
            requests,
            answers: BufReader::with_capacity(BUFFER_BYTES, answers),
        })
    }

    fn read(&mut self, id: ObjectId) -> io::Result<Option<Vec<u8>>> {
        let requests = self.requests.as_mut().ok_or(io::ErrorKind::BrokenPipe)?;
        requests.write_all(format!("{id}\n").as_bytes())?;
        self.next_answer()
    }

    /// An answer is `SIZE\nCONTENT\n`, or `ID missing\n`.
    fn next_answer(&mut self) -> io::Result<Option<Vec<u8>>> {
        let mut header = String::new();
        self.answers.read_line(&mut header)?;
        if header.ends_with(" missing\n") {
            return Ok(None);
        }
        let size: usize = header.trim_end().parse().map_err(io::Error::other)?;
        let mut content = Vec::with_capacity(size.min(BUFFER_BYTES));
        (&mut self.answers)
            .take(size as u64)
            .read_to_end(&mut content)?;
        // This also fails when git ended in the middle of the content.
        self.answers.read_exact(&mut [0])?;
        Ok(Some(content))
    }
}

impl Drop for Reader {
    fn drop(&mut self) {
        self.child.kill().ok();
        self.child.wait().ok();
    }
}
