//! Decides who plays what next, and serves it over gRPC.
