//! A log of what a snapshot was asked, by which tests prove that a loader recorded all that it looked at.
//!
//! Outside tests the log holds nothing and its methods are empty.

#[cfg(not(test))]
pub(super) use discarded::QuestionLog;
#[cfg(test)]
pub(crate) use kept::Question;
#[cfg(test)]
pub(super) use kept::QuestionLog;

#[cfg(not(test))]
mod discarded {
    use crate::repo::path::RepoPath;

    #[derive(Default)]
    pub(in crate::repo) struct QuestionLog {}

    impl QuestionLog {
        pub(in crate::repo) fn entry(&self, _: &RepoPath) {}
        pub(in crate::repo) fn listing(&self, _: &RepoPath) {}
        pub(in crate::repo) fn content(&self, _: &RepoPath) {}
    }
}

#[cfg(test)]
mod kept {
    use std::sync::Mutex;

    use crate::repo::path::RepoPath;

    #[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
    pub(crate) enum Question {
        /// What is at this path?
        Entry(RepoPath),
        /// What does this directory hold?
        Listing(RepoPath),
        /// What are the bytes of this file?
        Content(RepoPath),
    }

    /// The default log keeps nothing.
    #[derive(Default)]
    pub(in crate::repo) struct QuestionLog(Option<Mutex<Vec<Question>>>);

    impl QuestionLog {
        pub(in crate::repo) fn keeping() -> Self {
            Self(Some(Mutex::default()))
        }

        pub(in crate::repo) fn entry(&self, path: &RepoPath) {
            self.push(Question::Entry(path.clone()));
        }

        pub(in crate::repo) fn listing(&self, path: &RepoPath) {
            self.push(Question::Listing(path.clone()));
        }

        pub(in crate::repo) fn content(&self, path: &RepoPath) {
            self.push(Question::Content(path.clone()));
        }

        pub(in crate::repo) fn take(&self) -> Vec<Question> {
            match &self.0 {
                Some(questions) => std::mem::take(&mut questions.lock().unwrap()),
                None => Vec::new(),
            }
        }

        fn push(&self, question: Question) {
            if let Some(questions) = &self.0 {
                questions.lock().unwrap().push(question);
            }
        }
    }
}
