//! Loop analyses and transforms for Tahr.
