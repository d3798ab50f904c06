//! Conversions between Tahr's dialects.
