//! Where the children's output ends up.

use std::io::{self, ErrorKind, Write};
use std::sync::{Arc, OnceLock};

use crate::run::child::Stream;

/// One of our own streams, which remembers its first failure.
#[derive(Clone)]
pub(super) struct Outlet {
    stream: Stream,
    failure: Arc<OnceLock<String>>,
}

impl Outlet {
    pub(super) fn new(stream: Stream) -> Self {
        Self {
            stream,
            failure: Arc::default(),
        }
    }

    /// Why output was lost. A reader that left early, as `head` does, has lost nothing that it wanted.
    pub(super) fn failure(&self) -> Option<&str> {
        self.failure.get().map(String::as_str)
    }
}

impl Write for Outlet {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let result = match self.stream {
            Stream::Out => io::stdout()
                .write_all(bytes)
                .and_then(|()| io::stdout().flush()),
            Stream::Err => io::stderr().write_all(bytes),
        };
        if let Err(error) = &result
            && error.kind() != ErrorKind::BrokenPipe
        {
            self.failure.get_or_init(|| error.to_string());
        }
        result.map(|()| bytes.len())
    }

    /// Each write is flushed at once.
    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
