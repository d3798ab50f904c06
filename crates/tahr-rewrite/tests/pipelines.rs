//! A printed pipeline reads back as the same, which reproducers and `--print-pipeline` rely on.

use tahr_rewrite::{Passes, Pipeline, saturate};

fn printed(text: &str) -> Result<String, String> {
    let mut passes = Passes::default();
    passes.register([&saturate::SATURATE]);
    Pipeline::parse(&passes, text).map(|pipeline| pipeline.to_string()).map_err(|error| error.to_string())
}

#[test]
fn a_value_keeps_the_quotes_that_it_needs() {
    for value in ["plain", "'two words'", "\"it's\"", "'a}b'", "'{'", "'{a}'", "'\"a\"'"] {
        let text = format!("builtin.module(saturate{{rules={value}}},saturate)");
        assert_eq!(printed(&text), Ok(text));
    }
    let with_both_quotes = printed("saturate{rules={\"it's\" '\"'}}").unwrap();
    assert!(with_both_quotes.contains("\"it's\" '\"'"));
    assert_eq!(printed(&with_both_quotes), Ok(with_both_quotes));
    assert_eq!(printed("saturate{rules=\"a\"}").unwrap(), "builtin.module(saturate{rules=a})");
}

#[test]
fn the_deepest_pipeline_reads_back() {
    let nested = |depth| format!("{}saturate{}", "a.b(".repeat(depth), ")".repeat(depth));
    let deepest = printed(&nested(64)).unwrap();
    assert_eq!(printed(&deepest), Ok(deepest));
    for text in [nested(65), format!("builtin.module({})", nested(65)), nested(100_000)] {
        assert!(printed(&text).unwrap_err().contains("more than 64 deep"));
    }
}
