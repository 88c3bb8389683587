export function slug(name) {
  const plain = name.normalize("NFD").replace(/\p{Mark}/gu, "");
  return plain.toLowerCase().replace(/[^a-z0-9]+/g, "-");
}
