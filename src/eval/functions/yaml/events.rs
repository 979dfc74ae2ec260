//! A safe interface to libyaml's parser, of which Terraform's is a port.

use std::ffi::CStr;
use std::marker::PhantomData;
use std::mem::MaybeUninit;

use libyaml_rs as sys;

#[derive(Debug, PartialEq)]
pub(super) enum Event {
    StreamStart,
    StreamEnd,
    DocumentStart,
    DocumentEnd,
    Alias(String),
    Scalar {
        properties: Properties,
        text: String,
        style: Style,
    },
    SequenceStart(Properties),
    MappingStart(Properties),
    /// Of a sequence or a mapping.
    End,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Style {
    Plain,
    Quoted,
    /// After `|` or `>`.
    Block,
}

#[derive(Debug, PartialEq)]
pub(super) struct Properties {
    pub(super) anchor: Option<String>,
    pub(super) tag: Option<String>,
}

pub(super) struct Parser<'a> {
    /// Initialized in `new`. It points at itself, so it stays on the heap and is reached only through this pointer.
    raw: *mut sys::yaml_parser_t,
    input: PhantomData<&'a str>,
}

impl<'a> Parser<'a> {
    pub(super) fn new(input: &'a str) -> Self {
        let raw = Box::into_raw(Box::<sys::yaml_parser_t>::new_uninit()).cast();
        // SAFETY: `raw` has room for a parser, and `input` outlives it.
        unsafe {
            // This only allocates, and running out of memory ends the process.
            let _ = sys::yaml_parser_initialize(raw);
            sys::yaml_parser_set_input_string(raw, input.as_ptr(), input.len() as u64);
        }
        Self {
            raw,
            input: PhantomData,
        }
    }

    /// The error is libyaml's description of the problem.
    pub(super) fn next_event(&mut self) -> Result<Event, String> {
        let mut event = MaybeUninit::<sys::yaml_event_t>::uninit();
        // SAFETY: the parser is initialized. A call that succeeds fills `event`, which is copied and then freed once.
        unsafe {
            if !sys::yaml_parser_parse(self.raw, event.as_mut_ptr()).ok {
                let parser = &*self.raw;
                return Err(copy_string(parser.problem.cast()).unwrap_or_default());
            }
            let copy = copy_event(event.assume_init_ref());
            sys::yaml_event_delete(event.as_mut_ptr());
            Ok(copy)
        }
    }
}

impl Drop for Parser<'_> {
    fn drop(&mut self) {
        // SAFETY: `raw` is the initialized box that `new` made, and nothing uses it after this.
        unsafe {
            sys::yaml_parser_delete(self.raw);
            drop(Box::<MaybeUninit<sys::yaml_parser_t>>::from_raw(
                self.raw.cast(),
            ));
        }
    }
}

/// # Safety
///
/// `event` must come from the parser and not yet be freed.
unsafe fn copy_event(event: &sys::yaml_event_t) -> Event {
    // SAFETY: the event's type says which member of the union is set, and the event owns the strings in it.
    unsafe {
        let properties = |anchor: *mut u8, tag: *mut u8| Properties {
            anchor: copy_string(anchor),
            tag: copy_string(tag),
        };
        match event.type_ {
            sys::YAML_STREAM_START_EVENT => Event::StreamStart,
            sys::YAML_DOCUMENT_START_EVENT => Event::DocumentStart,
            sys::YAML_DOCUMENT_END_EVENT => Event::DocumentEnd,
            sys::YAML_ALIAS_EVENT => {
                Event::Alias(copy_string(event.data.alias.anchor).unwrap_or_default())
            }
            sys::YAML_SCALAR_EVENT => {
                let scalar = &event.data.scalar;
                let bytes = std::slice::from_raw_parts(scalar.value, scalar.length as usize);
                Event::Scalar {
                    properties: properties(scalar.anchor, scalar.tag),
                    text: String::from_utf8_lossy(bytes).into_owned(),
                    style: match scalar.style {
                        sys::YAML_PLAIN_SCALAR_STYLE => Style::Plain,
                        sys::YAML_LITERAL_SCALAR_STYLE | sys::YAML_FOLDED_SCALAR_STYLE => {
                            Style::Block
                        }
                        _ => Style::Quoted,
                    },
                }
            }
            sys::YAML_SEQUENCE_START_EVENT => {
                let start = &event.data.sequence_start;
                Event::SequenceStart(properties(start.anchor, start.tag))
            }
            sys::YAML_MAPPING_START_EVENT => {
                let start = &event.data.mapping_start;
                Event::MappingStart(properties(start.anchor, start.tag))
            }
            sys::YAML_SEQUENCE_END_EVENT | sys::YAML_MAPPING_END_EVENT => Event::End,
            _ => Event::StreamEnd,
        }
    }
}

/// # Safety
///
/// `string` must be null, or point at bytes that end with a zero.
unsafe fn copy_string(string: *const u8) -> Option<String> {
    if string.is_null() {
        return None;
    }
    // SAFETY: the caller promises the zero.
    let string = unsafe { CStr::from_ptr(string.cast()) };
    Some(string.to_string_lossy().into_owned())
}
