version: v2
plugins:
  - local: protoc-gen-es
    out: src/protocol/generated
    opt: target=ts
