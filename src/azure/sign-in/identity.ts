// Loaded on demand. Naming the classes here lets the bundler leave out the rest of the library.
export { ClientAssertionCredential, ClientCertificateCredential, ClientSecretCredential } from "@azure/identity";
