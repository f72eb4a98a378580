//! The Go binding's own source, made quicker to load a tokenizer, which is most
//! of the time before `run` sends its first request.
#![deny(dead_code)]

#[allow(dead_code, clippy::all)]
#[rustfmt::skip]
mod binding;
mod bpe;

use tokenizers::{
    DecoderWrapper, NormalizerWrapper, PostProcessorWrapper, PreTokenizerWrapper, Result,
    Tokenizer, TokenizerImpl,
};

/// Loading makes a million small strings, for which the C library's allocator is slow.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

extern "C" {
    /// mimalloc's own call, which gives free memory back to the system.
    fn mi_collect(force: bool);
}

type BpeTokenizer = TokenizerImpl<
    bpe::Bpe,
    NormalizerWrapper,
    PreTokenizerWrapper,
    PostProcessorWrapper,
    DecoderWrapper,
>;

/// Stands in for `Tokenizer::from_bytes`, which copies the vocabulary several
/// times to learn the model's type. Trying BPE first parses it once.
fn load(bytes: &[u8]) -> Result<Tokenizer> {
    let tokenizer = match serde_json::from_slice::<BpeTokenizer>(bytes) {
        Ok(tokenizer) => Ok(tokenizer.into()),
        Err(_) => Tokenizer::from_bytes(bytes),
    };
    // Half of what loading used is free again, and would stay resident for the whole run.
    // SAFETY: the call takes no pointer, and any thread may make it.
    unsafe { mi_collect(true) };
    tokenizer
}
