// Reads the server's pprof files, so that what the page draws is the very file that it offers.

/** Returns a protocol buffer's values by field number: numbers, and the bytes of strings and messages. */
function fieldsOf(bytes) {
  let at = 0;
  const varint = () => {
    let value = 0;
    for (let scale = 1; ; scale *= 128) {
      const byte = bytes[at++];
      value += (byte & 127) * scale;
      if (!(byte & 128)) return value;
    }
  };
  const fields = [];
  while (at < bytes.length) {
    const tag = varint();
    const value = varint();
    (fields[tag >> 3] ??= []).push((tag & 7) === 2 ? bytes.subarray(at, at += value) : value);
  }
  return fields;
}

/** Returns the samples, with their methods outermost first and nanoseconds as weight. The numbers are profile.proto's. */
async function readPprof(file) {
  const unzipped = new Response(file.stream().pipeThrough(new DecompressionStream("gzip")));
  const profile = fieldsOf(new Uint8Array(await unzipped.arrayBuffer()));
  const messages = (fields, number) => (fields[number] ?? []).map(fieldsOf);
  const decoder = new TextDecoder();
  const strings = profile[6].map(bytes => decoder.decode(bytes));
  const text = (fields, number) => strings[fields[number][0]];
  const functions = new Map(messages(profile, 5).map(entry => [entry[1][0], text(entry, 2)]));
  const locations = new Map(messages(profile, 4).map(entry => [entry[1][0], functions.get(messages(entry, 4)[0][1][0])]));
  return messages(profile, 2).map(sample => ({
    methods: (sample[1] ?? []).map(id => locations.get(id)).reverse(),
    weight: sample[2].at(-1),
    labels: messages(sample, 3).map(label => `${text(label, 1)}=${text(label, 2)}`),
  })).filter(sample => sample.weight > 0);
}
