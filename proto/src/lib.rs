//! The gRPC service, its messages and the ticket.
