//! Tahr's CPU back ends.
