package io.gmp.bench.net;

/** What a server answers. */
enum Protocol {
  /** Whatever it reads. */
  ECHO,

  /** {@link HttpHeads#RESPONSE} for each request. */
  HTTP
}
