//! Face identification by subspace regression, served over HTTP.
