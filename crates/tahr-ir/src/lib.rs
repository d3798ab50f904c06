//! Tahr's IR: storage, types, attributes, text and the verifier.
