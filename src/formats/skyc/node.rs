//! The JSON of a `.skyc`, in which any value may be a `$ref` to another entry.

use std::collections::{BTreeMap, HashMap};
use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use serde::Deserialize;
use serde::de::{DeserializeOwned, IgnoredAny};
use serde_json::Value;
use serde_json::value::RawValue;

use crate::MAX_DRONES;
use crate::formats::FormatError;
use crate::formats::source::Entry;

/// The most references and nested values that may lead to a value. A cycle meets this limit.
const MAX_REFERENCE_DEPTH: u32 = 48;
/// How many bytes the references and light loops of a `.skyc` may come to, beyond 16 times its unpacked size.
const MAX_REREAD_BYTES: u64 = 128 << 20;

/// What following a reference costs however small its target is, in bytes.
const REFERENCE_BYTES: u64 = 4096;

/// Entries that are not JSON, by name.
pub(super) type Files = BTreeMap<String, Vec<u8>>;

pub(super) struct Archive<'a> {
    entries: HashMap<&'a str, &'a Entry>,
    limit: u64,
    spent: AtomicU64,
}

/// A JSON value that has not been parsed yet.
#[derive(Clone)]
pub(super) struct Node<'a> {
    archive: &'a Archive<'a>,
    entry: &'a Entry,
    document: Arc<String>,
    range: Range<usize>,
    depth: u32,
}

/// The members of an object.
#[derive(Default)]
pub(super) struct Fields<'a>(BTreeMap<String, Node<'a>>);

impl<'a> Archive<'a> {
    pub fn new(entries: &'a [Entry]) -> Self {
        let size: u64 = entries.iter().map(|entry| 16 * entry.size() + REFERENCE_BYTES).sum();
        let entries = entries.iter().map(|entry| (entry.name(), entry)).collect();
        Self { entries, limit: size + MAX_REREAD_BYTES, spent: AtomicU64::new(0) }
    }

    /// Counts bytes against what the archive may come to.
    pub fn spend(&self, bytes: u64) -> Result<(), FormatError> {
        let spent = self.spent.fetch_add(bytes, Relaxed) + bytes;
        FormatError::check_limit(spent, self.limit, "bytes by references and loops")
    }

    pub fn document(&'a self, entry: &'a Entry, depth: u32) -> Result<Node<'a>, FormatError> {
        let document =
            String::from_utf8(entry.text()?).map_err(|_| entry.blame(FormatError::invalid("not UTF-8 text")))?;
        Ok(Node { archive: self, entry, range: 0..document.len(), document: Arc::new(document), depth })
    }
}

impl<'a> Node<'a> {
    /// Names this value's entry in `error`.
    pub fn blame(&self, error: FormatError) -> FormatError {
        self.entry.blame(error)
    }

    pub fn fields(&self) -> Result<Fields<'a>, FormatError> {
        let node = self.followed()?;
        let members: BTreeMap<String, &RawValue> = node.parse_as_is()?;
        Ok(Fields(members.into_iter().map(|(key, raw)| (key, node.child(raw))).collect()))
    }

    pub fn items(&self) -> Result<Vec<Self>, FormatError> {
        let node = self.followed()?;
        // Counting takes no memory.
        if node.range.len() > 2 * MAX_DRONES && node.parse_as_is::<Vec<IgnoredAny>>()?.len() > MAX_DRONES {
            return Err(node.blame(FormatError::too_large("drones, or items of a list", MAX_DRONES as u64)));
        }
        Ok(node.parse_as_is::<Vec<&RawValue>>()?.into_iter().map(|raw| node.child(raw)).collect())
    }

    pub fn parse<T: DeserializeOwned>(&self) -> Result<T, FormatError> {
        let node = self.followed()?;
        if !node.may_refer() {
            return node.parse_as_is();
        }
        serde_json::from_value(node.inlined()?).map_err(|error| node.blame(error.into()))
    }

    /// The bytes of the entry that this value refers to.
    pub fn referred_bytes(&self) -> Result<Vec<u8>, FormatError> {
        let reference = self.reference().ok_or_else(|| self.blame(FormatError::invalid("a $ref was expected")))?;
        self.target(&reference)?.0.bytes()
    }

    /// Its JSON for the top of another archive, with references to JSON resolved.
    /// Other entries that it refers to are added to `files`.
    pub fn resolved_text(&self, files: &mut Files) -> Result<String, FormatError> {
        /// What would end the path of a reference, or be decoded in it.
        const ESCAPED: &percent_encoding::AsciiSet = &percent_encoding::CONTROLS.add(b'#').add(b'%');
        if let Some((entry, pointer)) = self.reference().map(|reference| self.target(&reference)).transpose()?
            && !entry.has_extension("json")
        {
            files.insert(entry.name().into(), entry.bytes()?);
            let [name, pointer] =
                [entry.name(), &pointer].map(|text| percent_encoding::utf8_percent_encode(text, ESCAPED));
            let to = format!("./{name}#{pointer}");
            return Ok(serde_json::json!({"$ref": to.trim_end_matches('#')}).to_string());
        }
        let node = self.followed()?;
        let mut text = |node: &Self| Ok::<_, FormatError>(RawValue::from_string(node.resolved_text(files)?)?);
        Ok(match node.text().bytes().next() {
            Some(b'{') if node.may_refer() => {
                let members = node.fields()?.0.into_iter().map(|(key, member)| Ok((key, text(&member)?)));
                serde_json::to_string(&members.collect::<Result<BTreeMap<_, _>, FormatError>>()?)?
            }
            Some(b'[') if node.may_refer() => {
                serde_json::to_string(&node.items()?.iter().map(text).collect::<Result<Vec<_>, _>>()?)?
            }
            _ => node.text().into(),
        })
    }

    /// The value itself, or the one at the end of its references.
    pub fn followed(&self) -> Result<Self, FormatError> {
        if self.depth > MAX_REFERENCE_DEPTH {
            return Err(self.blame(FormatError::invalid("references form a cycle, or values are nested too deeply")));
        }
        let Some(reference) = self.reference() else { return Ok(self.clone()) };
        let (entry, pointer) = self.target(&reference)?;
        let mut node = self.archive.document(entry, self.depth + 1)?;
        for step in pointer.split('/').skip(1).map(|step| step.replace("~1", "/").replace("~0", "~")) {
            let next = match step.parse::<usize>() {
                Ok(index) if node.text().starts_with('[') => node.items()?.into_iter().nth(index),
                _ => node.fields()?.0.remove(&step),
            };
            node =
                next.ok_or_else(|| self.blame(FormatError::invalid(format_args!("{reference:?} points at nothing"))))?;
        }
        node.followed()
    }

    fn text(&self) -> &str {
        self.document[self.range.clone()].trim_start()
    }

    fn child(&self, raw: &RawValue) -> Self {
        let start = raw.get().as_ptr().addr() - self.document.as_ptr().addr();
        Self { range: start..start + raw.get().len(), depth: self.depth + 1, ..self.clone() }
    }

    fn parse_as_is<'s, T: Deserialize<'s>>(&'s self) -> Result<T, FormatError> {
        serde_json::from_str(&self.document[self.range.clone()]).map_err(|error| {
            let lines_before = self.document[..self.range.start].matches('\n').count();
            let message = error.to_string();
            let cause = message.rsplit_once(" at line ").map_or(&*message, |(cause, _)| cause);
            self.blame(FormatError::invalid(cause).at_line((lines_before + error.line().max(1)) as u64))
        })
    }

    fn may_refer(&self) -> bool {
        memchr::memmem::find(self.text().as_bytes(), b"\"$ref\"").is_some()
    }

    fn reference(&self) -> Option<String> {
        #[derive(Deserialize)]
        struct Reference {
            #[serde(rename = "$ref")]
            to: String,
        }
        const MAX_REFERENCE_BYTES: usize = 64 << 10;
        let could_be = self.text().starts_with('{') && self.range.len() < MAX_REFERENCE_BYTES && self.may_refer();
        if could_be { Some(serde_json::from_str::<Reference>(self.text()).ok()?.to) } else { None }
    }

    /// The entry that a reference names, and the JSON pointer into it.
    fn target(&self, reference: &str) -> Result<(&'a Entry, String), FormatError> {
        let refuse = |why| self.blame(FormatError::invalid(format_args!("the reference {reference:?} {why}")));
        let decoded = |text| percent_encoding::percent_decode_str(text).decode_utf8_lossy();
        let (path, pointer) = reference.split_once('#').unwrap_or((reference, ""));
        let path = decoded(path);
        if path.starts_with(['/', '\\']) || path.contains("://") {
            return Err(refuse("leaves the archive"));
        }
        let mut parts: Vec<_> = self.entry.name().split('/').collect();
        if !path.is_empty() {
            parts.pop();
        }
        for part in path.split(['/', '\\']) {
            match part {
                "" | "." => {}
                ".." => _ = parts.pop().ok_or_else(|| refuse("leaves the archive"))?,
                part => parts.push(part),
            }
        }
        let entry = self.archive.entries.get(&*parts.join("/"));
        let entry =
            entry.ok_or_else(|| refuse("names no entry of the archive (open the .skyc itself, not its parts)"))?;
        // Parsing a byte takes far longer than storing one.
        self.archive.spend(REFERENCE_BYTES + 4 * entry.size()).map_err(|error| self.blame(error))?;
        Ok((entry, decoded(pointer).into_owned()))
    }

    fn inlined(&self) -> Result<Value, FormatError> {
        let node = self.followed()?;
        match node.text().bytes().next() {
            Some(b'{') if node.may_refer() => {
                node.fields()?.0.into_iter().map(|(key, member)| Ok((key, member.inlined()?))).collect()
            }
            Some(b'[') if node.may_refer() => node.items()?.iter().map(Self::inlined).collect(),
            _ => node.parse_as_is(),
        }
    }
}

impl<'a> Fields<'a> {
    pub fn iter(&self) -> impl Iterator<Item = (&str, &Node<'a>)> {
        self.0.iter().map(|(key, node)| (key.as_str(), node))
    }

    /// A member, unless it is missing or null.
    pub fn get(&self, key: &str) -> Option<&Node<'a>> {
        self.0.get(key).filter(|node| node.text() != "null")
    }

    pub fn parse<T: DeserializeOwned>(&self, key: &str) -> Result<Option<T>, FormatError> {
        self.get(key).map(Node::parse).transpose()
    }

    /// The members of a member; none if it is missing.
    pub fn fields(&self, key: &str) -> Result<Self, FormatError> {
        self.get(key).map_or(Ok(Self::default()), Node::fields)
    }

    /// The items of a member; none if it is missing.
    pub fn items(&self, key: &str) -> Result<Vec<Node<'a>>, FormatError> {
        self.get(key).map_or(Ok(Vec::new()), Node::items)
    }
}
