import { listOf, optionalInteger, optionalText, shape, type Decoder } from '../../base/decode.ts';

export interface ContainerPort {
  readonly name?: string;
  readonly containerPort?: number;
  readonly hostPort?: number;
  readonly hostIP?: string;
  readonly protocol?: string;
}

export const ports: Decoder<readonly ContainerPort[]> = listOf(
  shape<ContainerPort>({
    name: optionalText,
    containerPort: optionalInteger,
    hostPort: optionalInteger,
    hostIP: optionalText,
    protocol: optionalText,
  }),
);
