//! A shell command line as the simple commands, words and redirections it holds.
