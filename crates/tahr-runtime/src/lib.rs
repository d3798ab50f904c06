//! What code compiled by Tahr calls at run time.
