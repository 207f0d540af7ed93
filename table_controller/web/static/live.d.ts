export function follow(url: string, handlers: object): () => void;
