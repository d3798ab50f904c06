//! The op-definition macro of Tahr.
