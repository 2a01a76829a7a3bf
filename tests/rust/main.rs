//! Tests of the command and the public API, one module a topic.
mod classify;
mod compare;
mod compare_command;
mod convert_command;
mod crowds;
mod images;
mod labels;
mod locate;
mod locate_command;
mod network;
mod outline;
mod review;
mod transport;
