//! Reads a BPE model into the library's own type, with fewer copies than the
//! library makes. It need only take the usual file: `load` has a fallback.

use std::collections::HashMap;
use std::fmt;
use std::path::{Path, PathBuf};

use serde::de::{Deserializer, Error, MapAccess, SeqAccess, Visitor};
use serde::Deserialize;
use tokenizers::models::bpe::{BpeTrainer, Vocab, BPE};
use tokenizers::{Model, ModelWrapper, Result, Token};

/// The library's model, under another way to deserialize it.
#[derive(Deserialize)]
#[serde(try_from = "Fields")]
pub struct Bpe(BPE);

/// A setting that a later library learns must not be lost here, so none may be unknown.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Fields {
    #[serde(rename = "type")]
    kind: Option<String>,
    dropout: Option<f32>,
    unk_token: Option<String>,
    continuing_subword_prefix: Option<String>,
    end_of_word_suffix: Option<String>,
    fuse_unk: Option<bool>,
    byte_fallback: Option<bool>,
    ignore_merges: Option<bool>,
    #[serde(deserialize_with = "vocab")]
    vocab: Vocab,
    merges: Vec<Merge>,
}

impl TryFrom<Fields> for Bpe {
    type Error = tokenizers::Error;

    fn try_from(f: Fields) -> Result<Self> {
        if f.kind.is_some_and(|kind| kind != "BPE") {
            return Err("another type of model".into());
        }
        let merges = f.merges.into_iter().map(|merge| merge.0).collect();
        let mut builder = BPE::builder()
            .vocab_and_merges(f.vocab, merges)
            .fuse_unk(f.fuse_unk.unwrap_or_default())
            .byte_fallback(f.byte_fallback.unwrap_or_default())
            .ignore_merges(f.ignore_merges.unwrap_or_default());
        if let Some(dropout) = f.dropout {
            builder = builder.dropout(dropout);
        }
        if let Some(token) = f.unk_token {
            builder = builder.unk_token(token);
        }
        if let Some(prefix) = f.continuing_subword_prefix {
            builder = builder.continuing_subword_prefix(prefix);
        }
        if let Some(suffix) = f.end_of_word_suffix {
            builder = builder.end_of_word_suffix(suffix);
        }
        builder.build().map(Bpe)
    }
}

/// Lists the entries first, so that the table is made at its full size.
fn vocab<'de, D: Deserializer<'de>>(from: D) -> std::result::Result<Vocab, D::Error> {
    struct Entries;
    impl<'de> Visitor<'de> for Entries {
        type Value = Vocab;

        fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
            f.write_str("tokens and their IDs")
        }

        fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> std::result::Result<Vocab, A::Error> {
            let mut entries: Vec<(String, u32)> = Vec::new();
            while let Some(entry) = map.next_entry()? {
                entries.push(entry);
            }
            Ok(entries.into_iter().collect())
        }
    }
    from.deserialize_map(Entries)
}

/// Written as `"a b"` or `["a", "b"]`. The library buffers them all to learn which.
struct Merge((String, String));

impl<'de> Deserialize<'de> for Merge {
    fn deserialize<D: Deserializer<'de>>(from: D) -> std::result::Result<Self, D::Error> {
        from.deserialize_any(EitherForm).map(Merge)
    }
}

struct EitherForm;

impl<'de> Visitor<'de> for EitherForm {
    type Value = (String, String);

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("two tokens")
    }

    fn visit_str<E: Error>(self, line: &str) -> std::result::Result<Self::Value, E> {
        let is_space = |byte| byte == b' ';
        match line.bytes().position(is_space) {
            Some(at) if !line.starts_with("#version") && !line[at + 1..].bytes().any(is_space) => {
                Ok((line[..at].to_owned(), line[at + 1..].to_owned()))
            }
            _ => Err(E::custom("not two tokens")),
        }
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut a: A) -> std::result::Result<Self::Value, A::Error> {
        let pair = a.next_element()?.zip(a.next_element()?);
        pair.ok_or_else(|| A::Error::custom("not two tokens"))
    }
}

impl From<Bpe> for ModelWrapper {
    fn from(model: Bpe) -> Self {
        model.0.into()
    }
}

impl Model for Bpe {
    type Trainer = BpeTrainer;

    fn tokenize(&self, text: &str) -> Result<Vec<Token>> {
        self.0.tokenize(text)
    }
    fn token_to_id(&self, token: &str) -> Option<u32> {
        self.0.token_to_id(token)
    }
    fn id_to_token(&self, id: u32) -> Option<String> {
        self.0.id_to_token(id)
    }
    fn get_vocab(&self) -> HashMap<String, u32> {
        Model::get_vocab(&self.0)
    }
    fn get_vocab_size(&self) -> usize {
        self.0.get_vocab_size()
    }
    fn save(&self, folder: &Path, prefix: Option<&str>) -> Result<Vec<PathBuf>> {
        self.0.save(folder, prefix)
    }
    fn get_trainer(&self) -> BpeTrainer {
        self.0.get_trainer()
    }
}
