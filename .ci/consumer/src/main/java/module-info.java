module com.example.consumer {
  requires io.gmp;
  requires io.gmp.net;
}
