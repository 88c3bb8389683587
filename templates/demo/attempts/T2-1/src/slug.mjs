export function slug(name) {
  const plain = name.normalize("NFD");
  return plain.toLowerCase().replace(/[^a-z0-9]+/g, "-");
}
