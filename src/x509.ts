// The library needs this polyfill to have run. The bundler keeps that order only if this module is their one importer,
// and not for `export * from`.
import "reflect-metadata";
import * as library from "@peculiar/x509";

export const {
  AuthorityKeyIdentifierExtension,
  BasicConstraintsExtension,
  ExtendedKeyUsage,
  ExtendedKeyUsageExtension,
  KeyUsageFlags,
  KeyUsagesExtension,
  SubjectAlternativeNameExtension,
  SubjectKeyIdentifierExtension,
  X509CertificateGenerator,
} = library;
